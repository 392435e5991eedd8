"""`azul new-bot`: writes a small working bot."""

from pathlib import Path

import click

from azul.cli.shared.options import json_option, print_json, user_errors
from azul.players.processes.system import command_line
from azul.starters import LANGUAGES, create
from azul.text import legible

_ALIASES = {"py": "python", "ts": "typescript", "golang": "go", "rs": "rust", "c++": "cpp"}


class _Language(click.Choice[str]):
    def convert(self, value: str, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return super().convert(_ALIASES.get(value.lower(), value.lower()), param, ctx)


@click.command("new-bot", epilog="Example: azul new-bot ada --lang rust && azul check ./ada")
@click.argument("folder", metavar="NAME", type=click.Path(path_type=Path))
@click.option("--lang", type=_Language(LANGUAGES), default="python", help="The language (python).")
@json_option
def command(folder: Path, lang: str, as_json: bool) -> None:
    """Write a working bot into a new folder NAME, which every command then takes as a bot."""
    with user_errors(ValueError):
        files = create(folder, lang)
    strategy = str(folder / LANGUAGES[lang][0])
    if as_json:
        print_json({"folder": str(folder), "strategy": strategy, "files": list(map(str, files))})
        return
    path = folder.as_posix()
    bot = legible(command_line([path if "/" in path else f"./{path}"]))
    click.echo(f"Wrote {bot}. Its strategy is in {legible(strategy)}. Next:")
    click.echo(f"  azul check {bot}\n  azul match {bot} greedy")
