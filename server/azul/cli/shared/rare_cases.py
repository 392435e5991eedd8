"""Composed positions for `azul vectors`: rules that a few ordinary games would not exercise."""

from collections.abc import Callable, Iterator
from itertools import product

from azul.rules import Game, Rules

# A case's name, its position, and the moves that show it.
Case = tuple[str, Game, str]
_SPACES = list(product(range(5), range(5)))


def rare_cases(rules: Rules) -> Iterator[Case]:
    """Each case that these rules allow."""
    yield from _scoring_cases(rules)
    if rules.factories == "special":
        yield from _special_cases(rules)


def _scoring_cases(rules: Rules) -> Iterator[Case]:
    layout = rules.layout
    full = _completed("".join(layout.wall))

    def wall(has: Callable[[int, int], bool]) -> str:
        """Some of the tiles of a full wall, by row and column."""
        return "".join(full[5 * row + at] if has(row, at) else "." for row, at in _SPACES)

    def case(name: str, take: str, *boards: str, lid: int = 0) -> Case:
        factory, center = ("-", f"*{take[1]}") if take[0] == "C" else (take[1], "*")
        return name, _game(rules, factory, center, boards, lid), take

    empty, block = _board(), wall(lambda row, column: row < 4 and column < 3)
    almost_a_row, last = wall(lambda row, column: row == 0 and column < 4), full[4]
    tied = _board(block, score=5 * layout.multipliers[0][4] + layout.bonuses[0])
    yield case("a tie broken by rows", f"1{last}1", _board(almost_a_row), tied)
    yield case("a shared win", f"1{last}1", _board(almost_a_row), _board(almost_a_row, last))
    full_floor = _board(block, floor="KKKKKKK", score=70)
    yield case("the marker on a full floor", "CY5", full_floor, empty)
    bonuses = wall(lambda row, column: not row * column or full[5 * row + column] == full[0])
    every_bonus = _board("." + bonuses[1:], floor="KKKKKKK")
    yield case("every bonus, after a score that stops at 0", f"1{full[0]}1", every_bonus, empty)
    no_white = full.replace("W", ".")
    yield case("a short deal", "1W5", *[_board(no_white)] * 4)
    if rules.discards == "lid":
        yield case("a refill in mid-deal", "1R2", empty, empty, lid=18)
    if rules.unfinished == "keep":
        others = [_board(no_white, "-/W/WW/-/WW")] * 3
        yield case("no tile to deal", "1W2", _board(no_white, "-/-/-/-/WWWW"), *others)
    if layout.chooses_columns:
        # The one space that a row lacks is in a column that has its color on a blank space.
        blank = "".join(layout.wall).index(".")
        line = 2 if blank // 5 == 1 else 1
        color = full[5 * line + blank % 5]
        spaces = wall(lambda row, column: row == line and column != blank % 5)
        blocked = _board(
            spaces[:blank] + color + spaces[blank + 1 :], "-/" * line + color * line, 9
        )
        yield case("a line with no open column", f"1{color}{line + 1}", blocked, empty)
        if rules.factories == "special":
            game = _game(rules, f"{color} shield:-", "*", (f"{blocked}:shield=-", empty))
            yield "the shield under a line with no open column", game, f"1{color}{line + 1}"


def _special_cases(rules: Rules) -> Iterator[Case]:
    def case(name: str, factories: str, moves: str, first: str = "", players: int = 2) -> Case:
        boards = (first or _board(), *[_board()] * (players - 1))
        return name, _game(rules, factories, "*", boards), moves

    yield case("leftovers that stay", "keep:BYYR", "1B1 1Y2")
    yield case("a split to both sides", "- split:BYRK", "2B1 Y>1 R>3 K>1")
    yield case("a split past the shield", "split:BYR shield:KK", "2K2 1B1 Y>3 R>5")
    yield case("a split onto the shield", "split:BY shield:KK", "1B1 Y>2")
    yield case("the marker on the shield", "shield:BY R", "1B1 2R1 CY2")
    yield case("the shield beside a full floor", "shield:BBB R", "1B1", _board(floor="KKKKKKK"))
    nine = "B pull_R:RRRRRR shield:YYY split:RRRK"
    yield case("nine tiles on a factory", nine, "3Y3 4K1 R>2 2R5", players=3)


def _game(rules: Rules, factories: str, center: str, boards: tuple[str, ...], lid: int = 0) -> Game:
    """A late round, with the first seat to move. The last factories may be left out."""
    fields = [
        f"azul1 {str(rules).replace(' ', ',')} {min(5, rules.max_rounds)} draft 1 2",
        "/".join([*factories.split(), *"-" * 9][: 2 * len(boards) + 1]),
        f"{center} ? {lid},{lid},{lid},{lid},{lid}",
    ]
    return Game.from_position(" ".join([*fields, *boards]))


def _board(wall: str = "." * 25, lines: str = "-", score: int = 0, floor: str = "-") -> str:
    """A board's field of a position. Lower lines may be left out."""
    lines += "/-" * (4 - lines.count("/"))
    return f"{score}:{lines}:{'/'.join(wall[at : at + 5] for at in range(0, 25, 5))}:{floor}"


def _completed(wall: str) -> str:
    """25 spaces with each blank filled, so that no row or column has a color twice; else empty."""
    if (at := wall.find(".")) < 0:
        return wall
    used = wall[at - at % 5 :][:5] + wall[at % 5 :: 5]
    tries = (_completed(wall[:at] + it + wall[at + 1 :]) for it in "BYRKW" if it not in used)
    return next(filter(None, tries), "")
