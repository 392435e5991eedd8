"""Positions in a few words, and games under every rule set."""

import itertools
import random

from azul.rules import RULE_OPTIONS, Game, Phase, Record, Rules, secret_from_seed

ALL_RULES = [
    Rules(*options)
    for options in itertools.product(
        ("lid", "bag"), ("keep", "return"), ("free", "forced"), ("colored", "gray")
    )
]
# Each wall with and without special factories, and two boards of one's own. The other options take
# turns here, and a slow test goes through every combination.
OTHERS = ["official", "house", "discards=bag", "floor=forced", "unfinished=return"]
OWN = "floor_costs=1012903 bonuses=5/0/99"
VARIANTS = [
    Rules.parse(others, wall=wall, factories=factories)
    for others, (wall, factories) in zip(
        itertools.cycle(OTHERS), itertools.product(RULE_OPTIONS["wall"], RULE_OPTIONS["factories"])
    )
] + [Rules.parse(OWN), Rules.parse(f"mosaic1 factories=special {OWN}")]
ALL_RULES += [rules for rules in VARIANTS if rules.needs]


def board(lines="", wall="", floor="-", score=0, shield=None):
    """A board's field of a position. Lines and rows that are left out are empty."""
    lines = (lines.split() + ["-"] * 5)[:5]
    wall = (wall.split() + ["....."] * 5)[:5]
    return f"{score}:{'/'.join(lines)}:{'/'.join(wall)}:{floor}" + (
        f":shield={shield}" if shield else ""
    )


def position(*boards, factories="", center="*", rules="official", round=1, seat=1, starter=1, **kw):
    boards = [*boards, board(), board()][: max(2, len(boards))]
    factories = (factories.split() + ["-"] * 9)[: 2 * len(boards) + 1]
    turn = f"{round} {kw.get('phase', 'draft')} {seat} {starter}"
    tiles = f"{'/'.join(factories)} {center} {kw.get('bag', '?')} {kw.get('lid', '0,0,0,0,0')}"
    return f"azul1 {rules} {turn} {tiles} {' '.join(boards)}"


def game_at(*boards, **fields):
    return Game.from_position(position(*boards, **fields))


def choose(game, rng):
    """Often a move that fills lines, since random play hardly ever scores or earns a bonus."""
    moves = game.legal_moves()
    if rng.random() < 0.3:
        return rng.choice(moves)
    effects = map(game.preview, rng.sample(moves, min(8, len(moves))))
    return max(effects, key=lambda e: e.wall_points + 2 * e.to_line - e.taken).move


def played_record(players=2, rules=ALL_RULES[0], seed=1):
    rng, secret = random.Random(seed), secret_from_seed(seed)
    names = ["Ada", "Grace", "Edsger", "Alan"][:players]
    record = Record(names, rules, rng.randrange(players), secret=secret)
    game = record.start()
    while not game.is_over:
        if game.phase is Phase.DEAL:
            record.entries.append(game.deal_from(secret))
        record.entries.append(choose(game, rng))
        game.play(record.entries[-1])
    return record


def positions(record):
    """The game before each entry of a record, and after the last."""
    game = record.start()
    for entry in record.entries:
        yield game.copy()
        (game.deal if isinstance(entry, tuple) else game.play)(entry)
    yield game
