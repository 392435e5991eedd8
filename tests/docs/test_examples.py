"""Runs each page's examples in order, in one folder.

Python blocks run as one program, and `sh` blocks as they come. A block after `<!-- not run -->` is
passed over, and one after `<!-- file: NAME -->` is written to that file.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(r"(?:^<!-- ([^\n]*?) -->\n+)?^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def program(page):
    """The page as one Python program."""
    lines = ["import pathlib as _pathlib, subprocess as _subprocess"]
    for note, language, text in BLOCK.findall(page.read_text()):
        if note.startswith("file: "):
            lines.append(f"_file = _pathlib.Path({note.removeprefix('file: ')!r})")
            lines.append("_file.parent.mkdir(parents=True, exist_ok=True)")
            lines.append(f"_file.write_text({text!r})")
        elif language == "python" and not note.startswith("not run"):
            lines.append(text)
        elif language == "sh" and not note.startswith("not run"):
            lines.append(f"_subprocess.run(['bash', '-ec', {text!r}], check=True)")
    return "\n".join(lines) if len(lines) > 1 else None


@pytest.mark.slow
@pytest.mark.parametrize("page", list(filter(program, PAGES)), ids=lambda page: page.name)
def test_the_examples_of_a_page_run(page, tmp_path, azul_server):
    (tmp_path / "examples_of_the_page.py").write_text(program(page))
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    done = subprocess.run(
        [sys.executable, "examples_of_the_page.py"],
        cwd=tmp_path,
        env={**os.environ, "PATH": path, "AZUL_SERVER": azul_server.address},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr[-3000:]


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_of_a_page_lead_somewhere(page):
    links = re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", BLOCK.sub("", page.read_text()))
    for path, anchor in set(links):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [
        page.name for page in PAGES[1:] if page.relative_to(ROOT).as_posix() not in readme
    ] == []
