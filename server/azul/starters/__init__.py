"""Small bot projects to start from: one folder of templates a language."""

import re
import tomllib
from pathlib import Path

from azul.players.plugins.spec import is_name

_HERE = Path(__file__).parent
_LONGEST_NAME = 48

# Each language's strategy file, and what must be installed.
LANGUAGES = {
    "python": ("bot.py", "only Azul Arena"),
    "typescript": ("src/strategy.ts", "Node.js 18 or later"),
    "go": ("strategy.go", "Go 1.21 or later"),
    "java": ("src/Strategy.java", "JDK 17 or later"),
    "rust": ("src/strategy.rs", "Rust 1.70 or later, with cargo"),
    "cpp": ("strategy.cpp", "a C++17 compiler"),
}


def create(folder: Path, language: str) -> list[Path]:
    """Writes a project named after its folder, which must be new or empty. Raises ValueError."""
    name = folder.resolve().name
    is_plain = name[:1].isalpha() and "." not in name and name.lower() != "cmd"
    if not is_plain or not is_name(name) or len(name) > _LONGEST_NAME:
        raise ValueError(
            f"{name[:80]!r} can't name a bot: start with a letter, and use up to 48 letters,"
            " digits, _ and -"
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise ValueError(f"{folder} already exists: choose another name")
    strategy, needs = LANGUAGES[language]
    words = {"starter-name": name, "starter-strategy": strategy, "starter-needs": needs}
    source = _HERE / language
    words["starter-simulator"] = _about_simulator(source)
    templates = {path.relative_to(source): path for path in sorted(source.rglob("*"))}
    templates[Path("README.md")] = _HERE / "README.md"
    written = []
    for relative, template in templates.items():
        if template.is_dir() or "__pycache__" in relative.parts:
            continue
        # A name with a dot in front would be left out of the wheel.
        target = folder / (".gitignore" if relative.name == "gitignore" else relative)
        text = re.sub("|".join(words), lambda m: words[m[0]], template.read_text(encoding="utf-8"))
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_bytes(text.encode())
        written.append(target)
    return written


def _about_simulator(source: Path) -> str:
    """The README's part for a starter that is a program of its own. Python has the real rules."""
    bot: str = tomllib.loads((source / "bot.toml").read_text(encoding="utf-8"))["bot"]
    if not bot.startswith("cmd:"):
        return ""
    text = (_HERE / "simulator.md").read_text(encoding="utf-8")
    return text.replace("starter-command", bot.removeprefix("cmd:")) + "\n"
