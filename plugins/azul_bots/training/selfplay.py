"""Plays the champion against itself, and turns the games into samples to learn from."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np

from azul import Game, Rules
from azul_bots.budget import Budget
from azul_bots.champion.evaluation import describe, moves_sooner
from azul_bots.champion.features import Features
from azul_bots.champion.network import POINT, Network
from azul_bots.champion.ranking import rank
from azul_bots.champion.search import Search
from azul_bots.training.model import Samples

EXPLORATION = 0.08  # the share of random moves: a search must judge bad positions too
MAX_ROUNDS = 12  # an untrained player may never finish a row

Variant = tuple[int, str]  # seats and rules


class Played(NamedTuple):
    """A game, seen as a contest between seat 0 and one rival."""

    seed: int
    variant: Variant
    rival: int
    moves: list[int]
    leads: list[float]  # seat 0's lead, as judged before each move
    random: list[bool]


def new_game(seed: int, variant: Variant) -> Game:
    players, rules = variant
    return Game(
        players,
        rules=Rules.parse(f"{rules} max_rounds={MAX_ROUNDS}"),
        first_player=seed // 7 % players,
        manual_deals=True,
    )


def play(
    network: Network, seeds: range, variants: Sequence[Variant], nodes: int
) -> Iterator[Played]:
    search = Search(network)
    search.win = 0  # the network learns margins
    for seed in seeds:
        rng = Random(seed)
        variant = rng.choice(variants)
        game = new_game(seed, variant)
        played = Played(seed, variant, rng.randrange(1, game.players), [], [], [])
        while not game.is_over:
            if not game.move_count():
                game.deal_random(seed * MAX_ROUNDS + game.round)
            best = rank(search, game, network, Budget(None, nodes, None), 1)[0]
            if game.players == 2:
                lead = -best.points if game.to_move else best.points
            else:
                # The search's value is against all rivals at once.
                lead = search.evaluator.lead_over(game, 0, played.rival) / POINT
            move = best.index
            if rng.random() < EXPLORATION:
                move = game.random_index(rng.getrandbits(60))
            played.moves.append(move)
            played.leads.append(lead)
            played.random.append(move != best.index)
            game.play_index(move)
        yield played


def samples(games: Sequence[Played], trust: float) -> Samples:
    """Each position's target blends its own judgment with later ones, up to a random move.

    `trust` is the lambda of TD(lambda): at 1 only the final margin counts, at 0 only the search.
    """
    features = Features()
    active = np.frombuffer(memoryview(features.active), np.int64)
    most = sum(len(played.moves) + MAX_ROUNDS for played in games)
    rows = np.empty((most, len(active)), np.int16)
    heads: list[int] = []
    targets: list[float] = []
    for played in games:
        game = new_game(played.seed, played.variant)
        seen: list[tuple[int, int, int]] = []  # the next move's number, the sign, the margin
        for number, move in enumerate(played.moves):
            while True:
                sign = 1 if moves_sooner(game, 0, played.rival) else -1
                pair = (0, played.rival)[::sign]
                head, margin = describe(features, game, *pair)
                rows[len(heads)] = active
                heads.append(head)
                seen.append((number, sign, margin))
                if game.move_count():
                    break
                game.deal_random(played.seed * MAX_ROUNDS + game.round)
            game.play_index(move)
        returns = _returns(played, game.scores[0] - game.scores[played.rival], trust)
        targets += [sign * returns[number] - margin for number, sign, margin in seen]
    return Samples(rows[: len(heads)], np.array(heads), np.array(targets, np.float32))


def _returns(played: Played, final: float, trust: float) -> list[float]:
    returns = []
    for lead, was_random in zip(played.leads[::-1], played.random[::-1], strict=True):
        final = lead if was_random else lead + trust * (final - lead)
        returns.append(final)
    return returns[::-1]
