"""The positions that `azul check` puts to a bot."""

from dataclasses import dataclass
from random import Random

from azul.rules import Game, Rules


@dataclass(frozen=True)
class Probe:
    """`hint` says what a bot that fails here has probably assumed."""

    name: str
    position: str
    hint: str = ""
    turns: int | None = 1  # how many of the bot's; None is to the end of the game


RARE = (
    Probe(
        "two turns in a row",
        "azul1 official 2 draft 2 2 -/-/-/-/- WWWWWW 11,13,12,13,11 0,3,0,0,2"
        " 0:K/K/B/RRRR/BBB:..R../W..../...../...../.....:YYY"
        " 1:K/BB/BBB/K/KK:..R../..Y../...../...../.....:*RRK",
        "A seat that ends a round may start the next: don't count on seats taking turns.",
        turns=2,
    ),
    Probe(
        "a short deal",
        "azul1 official 7 draft 1 1 RRWW/BYYR/YYRW/BBBY/YYRR/BBBK/BRKW/YRW/- * 0,0,0,0,0"
        " 0,0,0,0,0 15:-/W/-/KKK/-:B.RKW/.BYR./.WBY./..WB./YR.W.:-"
        " 21:-/-/-/Y/-:B.RKW/WBY../KW.../.K.../.RK.B:-"
        " 4:-/K/WW/-/BB:BYRK./WB.R./...YR/R...Y/..K..:-"
        " 10:-/Y/-/WW/KKKK:.YRKW/W..RK/K.BYR/....Y/.....:-",
        "When tiles run out, a factory has fewer than four, or none.",
    ),
    Probe(
        "only the floor left",
        "azul1 official 2 draft 2 2 -/-/-/-/- YYYRRWWWWWW 11,13,12,13,11 0,3,0,0,2"
        " 0:K/K/B/RRRR/BBB:..R../W..../...../...../.....:-"
        " 1:K/BB/BBB/K/KK:..R../..Y../...../...../.....:*K",
        "A move to the floor has no line, and may be all there is.",
    ),
    Probe(
        "a single legal move",
        "azul1 house 1 draft 2 1 -/-/-/-/- BB 15,16,15,17,17 0,0,0,0,0"
        " 0:R/WW/B/RRR/BB:...../...../...../...../.....:*W"
        " 0:R/YY/-/K/KK:...../...../...../...../.....:YY",
        "Under the house rules the floor is legal only when no line is.",
    ),
    Probe(
        "only the center left",
        "azul1 official 1 draft 2 2 -/-/-/-/-/-/- BBRRRRRRRKK 15,12,12,17,16 0,0,0,0,0"
        " 0:-/YY/-/YY/BB:...../...../...../...../.....:Y"
        " 0:B/YY/-/K/-:...../...../...../...../.....:*Y"
        " 0:R/WW/-/-/W:...../...../...../...../.....:W",
        "A move from the center has no factory.",
    ),
    Probe(
        "a full floor",
        "azul1 official 5 draft 1 2 -/-/-/-/- B 0,0,0,0,0 11,12,14,10,5"
        " 0:K/BB/WW/W/W:B.R.W/W.YRK/..B../R..../..K..:BBYYKKK"
        " 3:Y/R/YY/WWW/WWWWW:B.RK./W.Y.K/K.B.R/...../Y....:*K",
        "Tiles past the floor's seventh space are discarded.",
    ),
    Probe(
        "a very long list of moves",
        "azul1 official 1 draft 1 1 BRWW/YRRK/BRRW/BBRK/BRKW/BYRK/BKKW/YRWW/YKWW * 13,16,11,13,11"
        " 0,0,0,0,0 0:-/-/-/-/-:...../...../...../...../.....:-"
        " 0:-/-/-/-/-:...../...../...../...../.....:- 0:-/-/-/-/-:...../...../...../...../.....:-"
        " 0:-/-/-/-/-:...../...../...../...../.....:-",
        "Four seats have nine factories, and a line of input can pass 10 KB.",
    ),
    Probe(
        "a choice of column",
        "azul1 official,wall=gray 3 tiling 2 2 -/-/-/-/- - 7,6,7,9,11 3,6,4,1,6"
        " 5:B/K/BBB/YYYY/BBBB:..K.R/.WR../...../.R.../.....:B"
        " 0:-/RR/YYY/KKKK/KKKK:...WR/.Y..W/B..../...../.....:*RRR",
        "On the gray wall a move may be a placement, with no source or color.",
    ),
    Probe(
        "the last move of a game",
        "azul1 official 5 draft 1 2 -/-/-/-/- WW 0,0,0,0,0 10,11,14,5,14"
        " 3:B/K/Y/BBB/YYYYY:.YRKW/W..../..B../R.W.Y/....B:B"
        " 0:-/KK/KK/RRR/KKKKK:B.RKW/.BY../..B../.K.../.....:*KK",
        "A search must stop where the game is over.",
    ),
)


def probes() -> list[Probe]:
    """The opening, each rule set and player count in mid-game, the rare ones, and a whole game."""
    opening = Game(seed=1).position()
    middles = [
        Probe(
            f"{seats} seats, {rules} rules",
            _middle(seats, Rules.parse(rules)),
            "Take the seats and factories from the state, and a move from the legal moves.",
        )
        for rules in ("official", "house", "gray")
        for seats in (2, 3, 4)
    ]
    whole = Probe("a whole game", opening, "Each `start` begins a new game.", turns=None)
    return [Probe("the first move", opening), *middles, *RARE, whole]


def _middle(seats: int, rules: Rules) -> str:
    game, rng = Game(seats, seed=seats, rules=rules), Random(seats)
    while game.round < 3 or game.to_move != seats - 1:
        game.play(rng.choice(game.legal_moves()))
    return game.position()
