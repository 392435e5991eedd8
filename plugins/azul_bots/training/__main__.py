"""The command that regenerates the champion's weights."""

import os
from pathlib import Path

import click


@click.command(epilog="Example: python -m azul_bots.training /tmp/selfplay --out ./weights")
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
@click.option(
    "--out",
    type=click.Path(file_okay=False, path_type=Path),
    help="Where the weights go.  [default: FOLDER]",
)
@click.option(
    "--scale",
    type=click.FloatRange(0, 100, min_open=True),
    default=1.0,
    show_default=True,
    help="Multiplies the number of games in every generation.",
)
def main(folder: Path, out: Path | None, scale: float) -> None:
    """Train the champion from nothing. Run it again on the same FOLDER to resume."""
    # The matrices are too small to gain from threads, and one thread adds in a fixed order.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        from azul_bots.training import generations, recipe
    except ModuleNotFoundError as error:
        raise click.ClickException(
            f"training needs {error.name}: in the azul-arena checkout, run pip install '.[train]'"
        ) from None
    out = out or folder
    try:
        folder.mkdir(parents=True, exist_ok=True)
        out.mkdir(parents=True, exist_ok=True)
        files = generations.run(
            recipe.RECIPE, folder, scale, lambda line: click.echo(line, err=True)
        )
        for name, data in files.items():
            generations.write_whole(out / f"{name}.bin", data)
            click.echo(out / f"{name}.bin")
    except OSError as error:
        raise click.ClickException(str(error)) from None


if __name__ == "__main__":
    main()
