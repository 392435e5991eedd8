"""The positions that `azul check` puts to a bot."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from random import Random

from azul.rules import Game, Phase, Rules

_SEARCHED_GAMES = 40


@dataclass(frozen=True)
class Probe:
    """`hint` says what a bot that fails here has probably assumed."""

    name: str
    position: str
    hint: str = ""
    turns: int | None = 1  # how many turns the bot plays; None means the whole game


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


def _after_each_move(game: Game) -> Iterator[Game]:
    for move in game.legal_moves():
        (then := game.copy()).play(move)
        yield then


# What makes each position rare. Under other rules, random games are searched for such a position.
SIGNS: dict[str, Callable[[Game], bool]] = {
    "two turns in a row": lambda game: all(
        then.to_move == game.to_move and not then.is_over for then in _after_each_move(game)
    ),
    "a short deal": lambda game: (
        not any(game.bag) and any(0 < len(it) < 4 for it in game.factories)
    ),
    "only the floor left": lambda game: all(
        move.kind == "take" and move.line is None for move in game.legal_moves()
    ),
    "a single legal move": lambda game: game.move_count() == 1,
    "only the center left": lambda game: bool(game.center) and not any(game.factories),
    "a full floor": lambda game: game.board(game.to_move).floor_spaces == 7,
    "a very long list of moves": lambda game: game.move_count() > 150,
    "a choice of column": lambda game: game.phase is Phase.TILING,
    "the last move of a game": lambda game: all(then.is_over for then in _after_each_move(game)),
    "a split factory's leftovers": lambda game: game.phase is Phase.SPLIT,
    "a factory of more than four tiles": lambda game: any(len(it) > 4 for it in game.factories),
    "a held shield": lambda game: game.board(game.to_move).shield is not None,
}
_SPECIAL_HINTS = {
    "a split factory's leftovers": "The same seat sends each color that is left to a neighbor.",
    "a factory of more than four tiles": "A special factory can gather up to nine.",
    "a held shield": "The shield takes the first tile that would fall to the floor.",
}


def probes(rules: Rules | None = None, seats: int | None = None) -> list[Probe]:
    """The opening, each rule set and player count in mid-game, the rare ones, and a whole game.

    Given `rules` or `seats`, every position has those.
    """
    names = [str(rules)] if rules else ["official", "house", "gray"]
    counts = [seats] if seats else [2, 3, 4]
    opening = Game(counts[0], seed=1, rules=rules or Rules()).position()
    middles = [
        Probe(
            f"{count} seats, {name} rules",
            _middle(count, Rules.parse(name)),
            "Take the seats and factories from the state, and a move from the legal moves.",
        )
        for name in names
        for count in counts
    ]
    rare = [found for probe in RARE if (found := _fitted(probe, rules, seats))]
    if rules and rules.factories == "special":
        special = (Probe(name, "", hint) for name, hint in _SPECIAL_HINTS.items())
        rare += [found for probe in special if (found := _searched(probe, rules, counts[0]))]
    whole = Probe("a whole game", opening, "Each `start` begins a new game.", turns=None)
    return [Probe("the first move", opening), *middles, *rare, whole]


def _fitted(probe: Probe, rules: Rules | None, seats: int | None) -> Probe | None:
    """The probe, or a similar one for these rules and seats. None if random games reach none."""
    own = Game.from_position(probe.position)
    rules, seats = rules or own.rules, seats or own.players
    if (rules, seats) == (own.rules, own.players):
        return probe
    return _searched(probe, rules, seats)


def _searched(probe: Probe, rules: Rules, seats: int) -> Probe | None:
    for seed in range(_SEARCHED_GAMES):
        for game in _random_game(seats, rules, seed):
            if SIGNS[probe.name](game):
                return replace(probe, position=game.position())
    return None


def _middle(seats: int, rules: Rules) -> str:
    goal = min(3, rules.max_rounds), seats - 1
    games = _random_game(seats, rules, seed=seats)
    return next(game.position() for game in games if (game.round, game.to_move) == goal)


def _random_game(seats: int, rules: Rules, seed: int) -> Iterator[Game]:
    """Yields the same `Game` object before each of its random moves."""
    game, rng = Game(seats, seed=seed, rules=rules), Random(seed)
    while not game.is_over:
        yield game
        game.play(rng.choice(game.legal_moves()))
