"""Plays the champion against itself, and turns the games into samples to learn from.

A game is kept as its steps, which are its deals and its moves. Each step has a target: what every
seat should expect to score, as seen just before the step, less the mean of all seats.
"""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

import numpy as np
from librt.vecs import vec
from mypy_extensions import i16

from azul import Game, Rules
from azul_bots.budget import UNLIMITED, Budget
from azul_bots.champion import transpositions
from azul_bots.champion.evaluation import SEAT_FEATURES, Evaluator
from azul_bots.champion.network import POINT, Network
from azul_bots.champion.search import INFINITY, Search, margin_of
from azul_bots.champion.tree import Tree, best_child
from azul_bots.training.model import Array, Samples

# A search must judge bad positions too, so some moves are random, and some are runners-up.
RANDOM_MOVES = 0.03
RUNNERS_UP = 0.07
WIDTH = POINT  # a move that seems this much worse than the likeliest is not tried
OTHER_DEALS = 8  # how many a deal is compared with, to tell how lucky it was
MAX_ROUNDS = 12  # an untrained player may never finish a row
DEAL = -1  # among the steps

Variant = tuple[int, str]  # seats and rules


class Effort(NamedTuple):
    """How hard each move is searched."""

    depth: int  # of the alpha-beta search, with two seats
    nodes: int  # of the tree search, with more


class Played(NamedTuple):
    """The steps of some games, one game after another."""

    seeds: Array
    steps: Array
    targets: Array  # four columns, in points


def new_games(seeds: Sequence[int], variants: Sequence[Variant]) -> Iterator[tuple[int, Game]]:
    starts = [
        Game(players, rules=Rules.parse(f"{rules} max_rounds={MAX_ROUNDS}"), manual_deals=True)
        for players, rules in variants
    ]
    return ((seed, starts[seed % len(starts)].copy()) for seed in seeds)


def deal(game: Game, seed: int) -> None:
    game.deal_random(seed * MAX_ROUNDS + game.round)


class Player:
    """Plays every seat."""

    def __init__(self, network: Network, effort: Effort, rng: Random) -> None:
        self._network, self._effort, self._rng = network, effort, rng
        self._evaluator = Evaluator(network)
        self._tree = Tree(self._evaluator, hasty=True)
        self._search = Search(self._evaluator, hasty=True)
        self._unlimited = Budget(None, UNLIMITED, None)

    def move(self, game: Game) -> tuple[int, bool, Sequence[float]]:
        """A move, whether the search thinks it best, and the scores that the search expects."""
        luck = self._rng.random()
        # Only the tree search knows the runners-up.
        if game.players == 2 and luck >= RUNNERS_UP:
            best, scores = self._by_alpha_beta(game)
            move = best
        else:
            budget = Budget(None, self._effort.nodes, None)
            root = self._tree.grow(game, self._network, budget, WIDTH)
            node = best_child(root)
            move = best = node.move
            scores = (node.first, node.second, node.third, node.fourth)[: game.players]
            if luck < RUNNERS_UP:
                move = self._rng.choice(sorted(root.children, key=lambda it: -it.merit)[:6]).move
        if luck > 1 - RANDOM_MOVES:
            move = game.random_index(self._rng.getrandbits(60))
        return move, move == best, scores

    def _by_alpha_beta(self, game: Game) -> tuple[int, Sequence[float]]:
        search = self._search
        search.begin(game, self._network, self._unlimited)
        standing = self._evaluator.lead(game, game.to_move)
        value = search.search(0, self._effort.depth, -INFINITY, INFINITY, standing)
        half = margin_of(value) / POINT / 2
        best = transpositions.move_of(search.table.find(game.key()))
        return best, (-half, half) if game.to_move else (half, -half)

    def deal(self, game: Game, seed: int) -> Sequence[float]:
        """Deals, and returns by how much this deal favors each seat more than others would."""
        evaluator, seats = self._evaluator, range(game.players)
        evaluator.begin_round(game, self._network)
        usual = [0] * 4
        for _ in range(OTHER_DEALS):
            other = game.copy()
            other.deal_random(self._rng.getrandbits(60))
            evaluator.evaluate(other)
            for seat in seats:
                usual[seat] += evaluator.scores[seat]
        deal(game, seed)
        evaluator.evaluate(game)
        luck = [int(evaluator.scores[seat]) - usual[seat] / OTHER_DEALS for seat in seats]
        return _centered([points / POINT for points in luck])


def play(
    network: Network, seeds: range, variants: Sequence[Variant], effort: Effort, trust: float
) -> Played:
    """A step's target blends the search's judgment with later ones: TD(lambda).

    `trust` is the lambda for a lap of the table. At 1 only the final scores count, and at 0 only
    the search. What follows a move that the search did not choose never counts, and the luck of
    each deal is taken out as far as the network can see it.
    """
    player = Player(network, effort, Random(seeds.start))
    steps: list[int] = []
    targets = []
    for seed, game in new_games(seeds, variants):
        weight = trust ** (1 / game.players)
        # For each step: its target is `kept` times the next one's, plus `added` times its scores.
        blends: list[tuple[float, float, Sequence[float]]] = []
        while not game.is_over:
            if game.move_count():
                move, is_best, scores = player.move(game)
                game.play_index(move)
                steps.append(move)
                blends.append((weight, 1 - weight, scores) if is_best else (0, 1, scores))
            else:
                steps.append(DEAL)
                blends.append((1, -1, player.deal(game, seed)))
        table = np.zeros((len(blends), 4), np.float16)
        for seat, later in enumerate(_centered(game.scores)):
            table[::-1, seat] = [
                later := kept * later + added * scores[seat] for kept, added, scores in blends[::-1]
            ]
        targets.append(table)
    return Played(np.array(seeds), np.array(steps, np.int16), np.concatenate(targets))


def _centered(scores: Sequence[float]) -> list[float]:
    mean = sum(scores) / len(scores)
    return [score - mean for score in scores]


def samples(
    played: Played, variants: Sequence[Variant], network: Network, share: float, rng: Random
) -> list[Samples]:
    """The positions between rounds, and `share` of the others: one set for each number of seats."""
    evaluator = Evaluator(network)
    width = SEAT_FEATURES + 2
    out = vec[i16]([0] * (4 * width))
    rows = {players: bytearray() for players in (2, 3, 4)}
    chosen: dict[int, list[int]] = {players: [] for players in rows}
    steps = enumerate(played.steps.tolist())
    for seed, game in new_games(played.seeds.tolist(), variants):
        players = game.players
        written = memoryview(out)[: players * width]
        for number, step in steps:
            if game.round > 1 if step == DEAL else rng.random() < share:
                evaluator.describe(game, out)
                rows[players] += written
                chosen[players].append(number)
            if step == DEAL:
                deal(game, seed)
                evaluator.begin_round(game, network)
            else:
                game.play_index(step)
                if game.is_over:
                    break
    sets = []
    for players, data in rows.items():
        if data:
            table = np.frombuffer(data, np.int16).reshape(-1, players, width)
            to_come = played.targets[chosen[players], :players] - table[:, :, -1]
            sets.append(Samples(table[:, :, :-2], table[:, 0, -2], to_come))
    return sets
