"""Rules, deals and moves in plain English, for people and for language models."""

from collections.abc import Iterable, Sequence

from azul.rules._bits import COLOR_NAMES, LETTERS
from azul.rules._boards import Layout
from azul.rules._game import Game
from azul.rules._move import Move
from azul.rules._options import Rules
from azul.rules._values import (
    Effect,
    FloorScored,
    LineDropped,
    LineReturned,
    RoundEnded,
    SpecialEffect,
    Step,
    WallTiled,
)
from azul.text import check_name

COLOR_OF = dict(zip(LETTERS, COLOR_NAMES, strict=True))

_SPECIALS = {
    "extra": "is dealt a fifth tile",
    "pull": "after the deal, takes one {} tile from each neighbor that has one",
    "keep": "the tiles that a take leaves stay on it",
    "split": "its taker sends each color that is left to one of its two neighbors",
    "shield": "its taker keeps it for the round, and it catches their next floor piece for free",
}


def names_for(game: Game, players: Sequence[str] | None) -> list[str]:
    """A name for each seat, or ValueError."""
    if not players:
        return [f"Player {seat + 1}" for seat in range(game.players)]
    if len(players) != game.players:
        raise ValueError(f"this game needs {game.players} names, not {len(players)}")
    return [check_name(name) for name in players]


def listed(parts: Iterable[object], word: str = "and") -> str:
    *others, last = map(str, parts)
    return f"{', '.join(others)} {word} {last}" if others else last


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}" if number == 1 else f"{number} {noun}s"


def tiles_text(tiles: str) -> str:
    """`BBR` as `2 blue, 1 red`."""
    counts = [f"{tiles.count(it)} {name}" for it, name in COLOR_OF.items() if it in tiles]
    return ", ".join(counts) or "empty"


def special_text(special: str) -> str:
    """A special factory's name, and what it does."""
    kind, _, letter = special.partition("_")
    return f"{kind}: {_SPECIALS[kind].format(COLOR_OF.get(letter))}"


def describe_deal(deal: Sequence[str]) -> str:
    """What `Game.deal` returned, as `factory 1: 2 blue, 2 red; factory 2 (keep): …`."""
    parts = []
    for number, word in enumerate(deal, 1):
        special, _, drawn = word.rpartition(":")
        kind, _, letter = special.partition("_")
        label = f" ({kind} {COLOR_OF[letter]})" if letter else f" ({kind})" if kind else ""
        parts.append(f"factory {number}{label}: {tiles_text(drawn)}")
    return "; ".join(parts)


def describe_move(game: Game, move: Move | str) -> str:
    """What a legal move does, short of any scoring, in words that follow its player's name."""
    return _move_text(game.preview(move))


def _move_text(effect: Effect) -> str:
    move, color, special = effect.move, COLOR_NAMES[effect.color], effect.special or SpecialEffect()
    if move.kind == "send":
        return f"sends {special.to_neighbor} {color} on to factory {(move.factory or 0) + 1}"
    if move.kind == "place":
        space = f"row {(move.line or 0) + 1}, column {(move.column or 0) + 1}"
        return f"places {color} in {space} of the wall for {counted(effect.wall_points, 'point')}"
    source = "the center" if move.factory is None else f"factory {move.factory + 1}"
    destination = "the floor" if move.line is None else f"line {move.line + 1}"
    take = f"takes {effect.taken} {color} from {source} to {destination}"
    return "; ".join([take + ", which fills it" * effect.fills_line, *_outcomes(effect, special)])


def _outcomes(effect: Effect, special: SpecialEffect) -> Iterable[str]:
    if special.takes_shield:
        yield "takes the shield"
    if effect.takes_marker:
        yield "takes the first-player marker" + ", onto the shield" * special.marker_to_shield
    if special.to_shield:
        yield "the shield catches 1 tile"
    if effect.to_floor and effect.move.line is not None:
        yield f"drops {counted(effect.to_floor, 'tile')} on the floor"
    if effect.discarded:
        yield f"discards {counted(effect.discarded, 'tile')} past the floor's end"
    if effect.floor_cost:
        yield f"adds {counted(effect.floor_cost, 'point')} to the floor's cost"
    if effect.to_center:
        yield f"leaves {tiles_text(effect.to_center)} to the center"
    if special.left_on_factory:
        yield f"leaves {tiles_text(special.left_on_factory)} on the factory"


def describe_effect(
    game: Game, move: Move | str, players: Sequence[str] | None = None
) -> list[str]:
    """A legal move as a sentence, and then one for each step of the scoring that it sets off."""
    return effect_sentences(game.preview(move), names_for(game, players))


def effect_sentences(effect: Effect, names: Sequence[str]) -> list[str]:
    steps = effect.scoring[1:] if effect.move.kind == "place" else effect.scoring
    told = f"{names[effect.seat]} {_move_text(effect)}."
    return [told, *(_step_text(step, names) for step in steps)]


def _step_text(step: Step, names: Sequence[str]) -> str:
    if isinstance(step, RoundEnded):
        scores = ", ".join(f"{name} {it}" for name, it in zip(names, step.scores, strict=True))
        return f"After round {step.round}: {scores}."
    name = names[step.seat]
    if isinstance(step, WallTiled):
        return (
            f"{name} places {COLOR_NAMES[step.color]} in row {step.line + 1}, column "
            f"{step.column + 1} of the wall for {counted(step.points, 'point')}."
        )
    if isinstance(step, LineDropped):
        return (
            f"{name} has no wall space for the {COLOR_NAMES[step.color]} of line {step.line + 1}, "
            f"so it falls to the floor{', and the shield catches 1 tile' * step.to_shield}."
        )
    if isinstance(step, LineReturned):
        tiles = f"{step.tiles} {COLOR_NAMES[step.color]}"
        return f"{name} discards {tiles} from line {step.line + 1}, which is not full."
    if isinstance(step, FloorScored):
        return f"{name} pays {counted(step.cost, 'point')} for the floor, and has {step.score}."
    earned = f"completing {step.kind} {step.index + 1}"
    if step.kind == "color":
        earned = f"all five {COLOR_NAMES[step.index]} tiles"
    return f"{name} earns {counted(step.points, 'point')} for {earned}."


def describe_rules(rules: Rules) -> str:
    """How to play by these rules and how moves are written, in a few short paragraphs."""
    layout = rules.layout
    paragraphs = [
        "Azul: the most points win. There are 20 tiles each of blue (B), yellow (Y), red (R), "
        "black (K) and white (W). Each player has five pattern lines that hold 1 to 5 tiles, a "
        "wall of five rows and five columns, and a floor.",
        _draft_rules(rules),
        *([_special_rules()] if rules.factories == "special" else []),
        _wall_rules(layout),
        _round_end_rules(rules),
        f"The game ends after the round in which a wall row is completed, the tiles run out, or "
        f"round {rules.max_rounds} is played. {bonus_text(layout)} A tie goes to the player with "
        "more complete rows.",
    ]
    return "\n\n".join(paragraphs)


def bonus_text(layout: Layout) -> str:
    row, column, color = layout.bonuses
    return (
        f"At the end, a complete row earns {row}, a complete column {column}, and all five tiles "
        f"of a color {color}."
    )


def _draft_rules(rules: Rules) -> str:
    forced = " You may choose the floor only if no line takes the color."
    return (
        "Each round, every factory is dealt four tiles. On your turn, take all tiles of one color "
        "from one factory, whose other tiles go to the center, or from the center. Put them on one "
        "line or on the floor. A line takes a color if it has room, holds no other color, and its "
        "wall row lacks that color. Tiles that don't fit fall to the floor."
        f"{forced * (rules.floor == 'forced')} The first to take from the center also takes the "
        "first-player marker, which uses a floor space, and starts the next round. Write a take as "
        "three characters: the factory's number or C for the center, the color's letter, and the "
        "line's number or F for the floor."
    )


def _special_rules() -> str:
    kinds = " ".join(
        f"{kind.capitalize()}: {does.format('matching')}." for kind, does in _SPECIALS.items()
    )
    return (
        "Each round, one factory for each player is special. The factories form a ring, which a "
        f"shield leaves when it is taken. {kinds} Sending a color is a move of its own, written "
        "COLOR>FACTORY with a letter and a number."
    )


def _wall_rules(layout: Layout) -> str:
    printed = "; ".join(
        f"row {number}: "
        + ", ".join(f"{COLOR_OF[it]} in column {at}" for at, it in enumerate(row, 1) if it != ".")
        for number, row in enumerate(layout.wall, 1)
        if row.strip(".")
    )
    text = "When no tile is left, each full line, from the top, moves one tile to its wall row and "
    text += "discards the rest. "
    if layout.chooses_columns:
        text += (
            "You choose the column, as a move written LINE@COLUMN with two numbers. A color may "
            "stand only once in a column, and a line with no open space falls to the floor. "
        )
    if printed:
        text += f"A printed space takes only its color ({printed}). "
    text += (
        "A tile that touches no other scores 1. Otherwise it scores the length of its unbroken run "
        "across, plus that of its run down, counting each only if it is at least 2."
    )
    return " ".join([text, *multiplier_texts(layout)])


def multiplier_texts(layout: Layout) -> list[str]:
    spaces: dict[int, list[str]] = {}
    for row, factors in enumerate(layout.multipliers, 1):
        for column, factor in enumerate(factors, 1):
            spaces.setdefault(factor, []).append(f"row {row} column {column}")
    return [
        f"A tile's points are multiplied by {factor} on {listed(where)}."
        for factor, where in spaces.items()
        if factor != 1
    ]


def _round_end_rules(rules: Rules) -> str:
    unfinished = "is discarded" if rules.unfinished == "return" else "stays for the next round"
    discards = "to the lid, which refills the bag when that is empty"
    return (
        f"Then you pay for the floor, whose spaces cost {listed(rules.layout.floor_costs)}. A "
        f"score never falls below 0. A line that is not full {unfinished}. Discarded tiles go "
        f"{'back into the bag' if rules.discards == 'bag' else discards}."
    )
