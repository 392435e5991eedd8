"""How often a default verdict holds under 50 times the search: python bench/verdicts.py [SEATS]

The moves are those of games between bots of several strengths. A seed fixes them, and every
search is limited by positions, so the result repeats. Exits with 1 if fewer than 19 of 20 mistakes
hold.
"""

import sys
from collections.abc import Iterator
from itertools import count, islice
from multiprocessing import Pool
from random import Random

from azul import Game, Move, Record, Turn
from azul.players.plugins.review import REVIEW_NODES, Verdict, review
from azul.stats.shares import share_interval
from azul_bots import Champion, Greedy

DEEPER = 50
MOVES = 100  # chosen at random
MISTAKES = 100  # chosen among the moves that the default calls so
GRAVE = ("mistake", "decisive")

champion = Champion()


def moves(seats: int) -> Iterator[tuple[str, Move]]:
    rng, bots = Random(2027), [Greedy(), Champion(3), Champion(5)]
    for seed in count(1000):  # the verdict's rule was chosen on the games from seed 0
        game, table = Game(seats, seed=seed), rng.choices(bots, k=seats)
        while not game.is_over:
            turn = Turn(game.public_copy(seed), game.to_move, 0, None, rng)
            move = table[game.to_move].choose(turn)
            if rng.random() < 0.2:
                yield game.position(), move
            game.play(move)


def verdict(position: str, move: Move, nodes: int) -> Verdict | None:
    def analyze(game: Game, count: int) -> list:
        return champion.analyze(game, nodes=nodes, count=count)

    names = ["A", "B", "C", "D"][: Game.from_position(position).players]
    return next(review(Record(names, position=position, entries=[move]), analyze, nodes)).verdict


def both(move: tuple[str, Move]) -> tuple[Verdict | None, Verdict | None]:
    return verdict(*move, REVIEW_NODES), verdict(*move, DEEPER * REVIEW_NODES)


def report(what: str, times: int, of: int) -> None:
    low, high = share_interval(times, of)
    print(f"{what}: {times} of {of}, {times / of:.1%} ({low:.1%} to {high:.1%})", flush=True)


def main() -> None:
    source = moves(int(sys.argv[1]) if sys.argv[1:] else 2)
    any_moves = list(islice(source, MOVES))
    mistakes = list(islice((it for it in source if verdict(*it, REVIEW_NODES) in GRAVE), MISTAKES))
    with Pool() as pool:
        report("verdicts that differ", sum(a != b for a, b in pool.map(both, any_moves)), MOVES)
        held = sum(deeper in GRAVE for _, deeper in pool.map(both, mistakes))
    report("mistakes that hold", held, MISTAKES)
    sys.exit(held < 0.95 * MISTAKES)


if __name__ == "__main__":
    main()
