"""A position in the tree of `tree.py`, with what the search has learned about it."""

from math import sqrt
from typing import Final, final

from librt.vecs import vec
from mypy_extensions import i64, mypyc_attr

from azul_bots.champion.search import ESTIMATED

ABSENT: Final = -1e6  # the score of a seat that the game does not have


@final
@mypyc_attr(acyclic=True)
class Node:
    def __init__(self, move: i64) -> None:
        self.move: Final = move  # the one that leads here
        # Each seat's expected final score, less the mean of all. A list would be slower.
        self.first = 0.0
        self.second = 0.0
        self.third = ABSENT
        self.fourth = ABSENT
        self.winners: i64 = 0  # a bit for each, once it is known how the game ends
        self.merit = 0.0  # how good those scores are for the seat that made the move
        self.standing = 0.0  # how good they seemed at first for the seat that moves next
        self.visits: i64 = 1
        self.doubt = 1.0  # falls with the visits, and is 0 once there is a proof
        self.proof: i64 = ESTIMATED
        self.has_proven_child = False
        self.widen_at: i64 = 0  # the visits at which more moves are tried
        self.children = vec[Node]()

    def set_scores(self, first: float, second: float, third: float, fourth: float) -> None:
        self.first, self.second, self.third, self.fourth = first, second, third, fourth

    def prove(self, proof: i64, winners: i64) -> None:
        self.proof, self.doubt, self.winners = proof, 0.0, winners

    def absorb(self, found: "Node", merit: float) -> None:
        """Average in what a visit has found. With a proof, that is the answer itself."""
        self.visits += 1
        step = 1.0
        if self.proof == ESTIMATED:
            step = 2.0 / (float(self.visits) + 1.0)  # later visits know more, so they count more
            self.doubt = 1.0 / sqrt(float(self.visits))
        self.first += (found.first - self.first) * step
        self.second += (found.second - self.second) * step
        self.third += (found.third - self.third) * step
        self.fourth += (found.fourth - self.fourth) * step
        self.merit += (merit - self.merit) * step

    def score(self, seat: i64) -> float:
        if seat < 2:
            return self.second if seat else self.first
        return self.third if seat == 2 else self.fourth

    def best_rival(self, seat: i64) -> float:
        if seat < 2:
            return larger(self.score(1 - seat), larger(self.third, self.fourth))
        return larger(self.score(5 - seat), larger(self.first, self.second))


def larger(a: float, b: float) -> float:
    """`max`, which mypyc would not compile for floats."""
    return a if a > b else b
