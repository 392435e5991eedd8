"""`azul vectors`: test data for a simulator written in another language."""

from collections.abc import Iterator
from functools import cache
from random import Random

import click
from google.protobuf.json_format import MessageToDict

from azul.cli.shared.options import SEED, print_json, rules_option, user_errors
from azul.cli.shared.rare_cases import rare_cases
from azul.rules import Game, Move, Phase, Rules, secret_from_seed
from azul.wire.state import layout_to_proto

FORMAT = 1


@click.command("vectors", epilog="Example: azul vectors --games 10 --rules house > vectors.jsonl")
@click.option("--games", type=click.IntRange(1), metavar="N", help="How many games (3).")
@click.option(
    "--players", type=click.IntRange(2, 4), metavar="N", help="Seats (2, 3 and 4 in turn)."
)
@rules_option
@click.option("--seed", type=SEED, default=0, metavar="N", help="Chooses the games (0).")
@click.option(
    "--depth",
    type=click.IntRange(1, 5),
    default=2,
    metavar="N",
    help="Count move sequences up to this length (2).",
)
@click.option("--position", help="Write only this position's vector.")
def command(
    games: int | None,
    players: int | None,
    rules: Rules,
    seed: int,
    depth: int,
    position: str | None,
) -> None:
    """Write every position of some games, and of the rare cases, as JSON, one a line.

    Each comes with its legal moves, the position after each, and the size of its move tree. The
    format is described in docs/bots/protocol.md.
    """
    if position is not None:
        if games or players or rules != Rules():
            raise click.UsageError("--position takes no --games, --players or --rules.")
        with user_errors(ValueError):
            game = Game.from_position(position)
        print_json(_vector("given", game, secret_from_seed(seed), depth))
        return
    rng = Random(seed)
    for number in range(games or 3):
        secret = secret_from_seed(rng.getrandbits(64))
        start = Game(players or 2 + number % 3, rules=rules, manual_deals=True)
        for game in _positions(start, secret, rng):
            print_json(_vector(f"game {number + 1}", game, secret, depth))
    for name, start, moves in rare_cases(rules):
        if players in (None, start.players):
            for game in _rest_of_round(start, moves):
                print_json(_vector(name, game, secret_from_seed(seed), depth))


def _positions(game: Game, secret: bytes, rng: Random) -> Iterator[Game]:
    """Mostly sensible play, which reaches the bonuses, with random moves that fill the floors."""

    def worth(move: Move) -> float:
        effect = game.preview(move)
        return effect.wall_points + effect.to_line - effect.floor_cost + rng.random()

    yield game
    while not game.is_over:
        if game.phase is Phase.DEAL:
            game.deal_from(secret)
        else:
            moves = game.legal_moves()
            game.play(rng.choice(moves) if rng.random() < 0.25 else max(moves, key=worth))
        yield game


def _rest_of_round(game: Game, moves: str) -> Iterator[Game]:
    yield game
    for move in moves.split():
        game.play(move)
        yield game
    while game.move_count():
        game.play(game.legal_moves()[0])
        yield game


def _vector(case: str, game: Game, secret: bytes, depth: int) -> dict[str, object]:
    counts = [0] * depth
    _count(game, counts, 0)
    vector: dict[str, object] = {
        "format": FORMAT,
        "case": case,
        "position": game.position(),
        "layout": _layout(game.rules),
        "moves": [
            {"move": str(move), "position": _after(game, move).position()}
            for move in game.legal_moves()
        ],
        "counts": counts,
    }
    if game.phase is Phase.DEAL:
        dealt = game.copy()
        factories = dealt.deal_from(secret)
        vector["deal"] = {
            "secret": secret.hex(),
            "factories": factories,
            "position": dealt.position(),
        }
    if game.ending is not None:
        vector["result"] = {
            "scores": game.scores,
            "winners": game.winners,
            "ending": game.ending.value,
        }
    return vector


@cache
def _layout(rules: Rules) -> dict[str, object]:
    return MessageToDict(layout_to_proto(rules), always_print_fields_with_no_presence=True)


def _after(game: Game, move: Move) -> Game:
    successor = game.copy()
    successor.play(move)
    return successor


def _count(game: Game, counts: list[int], level: int) -> None:
    counts[level] += game.move_count()
    if level + 1 < len(counts):
        for move in game.legal_moves():
            _count(_after(game, move), counts, level + 1)
