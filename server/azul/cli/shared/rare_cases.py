"""Composed positions for `azul vectors`: rules that a few ordinary games would not exercise."""

from collections.abc import Iterator

from azul.rules import Game, Rules

_ALL_BUT_WHITE = "BYRK./.BYRK/K.BYR/RK.BY/YRK.B"


def rare_cases(rules: Rules) -> Iterator[tuple[str, Game, str]]:
    """Each case that these rules allow: its name, a position, and the round's last take."""

    def case(name: str, take: str, *boards: str, lid: int = 0) -> tuple[str, Game, str]:
        factory, center = ("-", f"*{take[1]}") if take[0] == "C" else (take[1], "*")
        fields = [
            f"azul1 {str(rules).replace(' ', ',')} {min(5, rules.max_rounds)} draft 1 2",
            factory + "/-" * 2 * len(boards),
            f"{center} ? {lid},{lid},{lid},{lid},{lid}",
        ]
        return name, Game.from_position(" ".join([*fields, *boards])), take

    empty, almost_a_row = _board(), _board("BYRK.")
    yield case("a tie broken by rows", "1W1", almost_a_row, _board("B.R..", score=7))
    yield case("a shared win", "1W1", almost_a_row, _board("BYRK.", "W"))
    full_floor = _board("B.R..", floor="KKKKKKK", score=20)
    yield case("the marker on a full floor", "CY2", full_floor, empty)
    every_bonus = _board(".YRKW/WB.../K.B../R..B./Y...B", floor="KKKKKKK")
    yield case("every bonus, after a score that stops at 0", "1B1", every_bonus, empty)
    yield case("a short deal", "1W5", *[_board(_ALL_BUT_WHITE)] * 4)
    if rules.discards == "lid":
        yield case("a refill in mid-deal", "1R2", empty, empty, lid=18)
    if rules.unfinished == "keep":
        first, others = (
            _board(_ALL_BUT_WHITE, "-/-/-/-/WWWW"),
            _board(_ALL_BUT_WHITE, "-/W/WW/-/WW"),
        )
        yield case("no tile to deal", "1W2", first, *[others] * 3)
    if rules.wall == "gray":
        yield case(
            "a line with no open column", "1R2", _board("....R/BYKW.", "-/R", score=9), empty
        )


def _board(wall: str = ".....", lines: str = "-", floor: str = "-", score: int = 0) -> str:
    """A board's field of a position. Lower lines and wall rows may be left out."""
    lines += "/-" * (4 - lines.count("/"))
    wall += "/....." * (4 - wall.count("/"))
    return f"{score}:{lines}:{wall}:{floor}"
