"""What benchmarks of several parts share: choosing the parts, and printing a paired ratio."""

import argparse
from collections.abc import Callable, Sequence
from statistics import median_low
from typing import Any

Part = Callable[..., bool]


def chosen_parts(
    description: str | None, parts: Sequence[Part], **options: dict[str, Any]
) -> tuple[list[Part], argparse.Namespace]:
    """The parts that the command line names, or else all. `options` are argparse's, by flag."""
    by_name = {part.__name__: part for part in parts}
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(by_name))
    for flag, settings in options.items():
        parser.add_argument(f"--{flag}", **settings)
    arguments = parser.parse_args()
    if unknown := set(arguments.parts) - set(by_name):
        parser.error(f"no part is named {unknown.pop()}")
    return [by_name[name] for name in arguments.parts or by_name], arguments


def report_ratio(label: str, pairs: Sequence[Sequence[float]]) -> float:
    """Prints the pair with the median ratio, so that the figures agree, and the ratios' range."""
    ratios = [ours / theirs for ours, theirs in pairs]
    ours, theirs = pairs[ratios.index(middle := median_low(ratios))]
    spread = f"{min(ratios):.3f} to {max(ratios):.3f} in {len(pairs)} pairs"
    print(f"{label}: {_short(ours)} / {_short(theirs)} = {middle:.3f} ({spread})", flush=True)
    return middle


def _short(figure: float) -> str:
    return f"{figure:,.0f}" if figure >= 100 else f"{figure:.3g}"
