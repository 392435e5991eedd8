"""Matchmaking, ratings and likeness, with simulated results."""

import asyncio
import base64
from importlib.resources import files
from itertools import permutations
from pathlib import Path
from random import Random

import pytest

from azul.league.ladder.ratings import LadderRatings
from azul.league.submissions.likeness import SAMPLE_SIZE, file_with_weights, resemblances
from azul.players.entrants.archive import EntryFile


def play_until_rest(ratings, truth, seats, random):
    """Returns each set's table. A game's places follow from strength and Gumbel noise."""
    tables = []
    while table := ratings.matchmaker.choose(range(len(truth)), [0]):
        points = [0.0] * seats
        for _ in range(seats):
            times = [random.expovariate(10 ** (truth[player] / 400)) for player in table]
            for one, other in permutations(range(seats), 2):
                points[one] += times[one] < times[other]
        ratings.add(table, points)
        tables.append(table)
        if len(tables) % 200 == 0:
            asyncio.run(ratings.refit())
    asyncio.run(ratings.refit())
    return tables


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_new_version_plays_first_against_near_rivals_and_then_the_ladder_rests(seats):
    truth, random = [100 * player for player in range(12)], Random(seats)
    ratings = LadderRatings(seats, margin=60, anchor=0, seed=1)
    while play_until_rest(ratings, truth, seats, random):
        pass
    assert ratings.table.rating(0) == 0
    assert abs(ratings.table.rating(11) - 1100) < 1.5 * ratings.table.margin(11) < 300

    truth.append(950)
    tables = play_until_rest(ratings, truth, seats, random)
    assert [table[0] for table in tables[:10]] == [12] * 10
    rivals = [truth[rival] for table in tables[10:] if table[0] == 12 for rival in table[1:]]
    assert sum(abs(rival - 950) <= 250 for rival in rivals) > 0.8 * len(rivals)
    assert ratings.table.chance_better(12, 6) > 0.99 > 0.01 > ratings.table.chance_better(6, 12)


def test_a_bot_that_loses_every_game_does_not_draw_most_of_the_games():
    ratings = LadderRatings(2, margin=60, anchor=0, seed=1)
    play_until_rest(ratings, [0, 50, 100, 150, 200, -5000], 2, Random(1))
    assert ratings.table.games(5) < ratings.table.played.sum() / 2 / 2


def test_ratings_do_not_depend_on_the_order_of_the_games():
    random = Random(1)
    sets = [(random.sample(range(6), 2), random.choice([[2, 0], [1, 1]])) for _ in range(60)]
    tables = []
    for order in (sets, sets[::-1]):
        ratings = LadderRatings(2, margin=40, anchor=0)
        for number, played in enumerate(order, 1):
            ratings.add(*played)
            if number % 20 == 0:
                asyncio.run(ratings.refit())
        tables.append(ratings.table.elos)
    assert tables[0] == pytest.approx(tables[1], abs=0.1)


def test_only_a_likeness_far_beyond_the_usual_is_reported():
    random = Random(1)

    def picks(like=None, share=0.0):
        own = [random.randrange(4) for _ in range(SAMPLE_SIZE)]
        kept = int(share * SAMPLE_SIZE)
        return bytes([*(like or b"")[:kept], *own[kept:]])

    champion, original = picks(), picks()
    entries = {number: picks() for number in range(20)}
    assert resemblances(entries, [champion], picks()) == []
    entries |= {20: original, 21: picks(original, 0.95), 22: picks(champion, 0.8)}
    found = {(it.version, it.other) for it in resemblances(entries, [champion], picks())}
    assert found == {(20, 21), (21, 20), (22, None)}
    starter = picks()
    assert resemblances(dict.fromkeys(range(20), starter), [champion], picks()) == []


@pytest.mark.parametrize("encode", [bytes, base64.b64encode, base64.encodebytes])
def test_each_copy_of_the_weights_is_found_under_any_name(encode):
    noise = EntryFile(encode(Random(1).randbytes(100_000)))
    assert file_with_weights({"own.bin": noise}) == ""
    weights = list(Path(str(files("azul_bots"))).rglob("*.bin"))
    assert weights
    for path in weights:
        copy = EntryFile(b"DATA = " + encode(path.read_bytes()))
        assert file_with_weights({"own.bin": noise, "tables.py": copy}) == "tables.py"
