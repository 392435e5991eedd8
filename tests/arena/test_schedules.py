"""Who meets whom, from which seat, and how often."""

import hashlib
import json
from collections import Counter
from itertools import combinations, pairwise, product

import pytest

from azul.arena.setup.plan import FORMATS, AskedSize, Plan, deal_label


def games_of(format, entrants, seats, **size):
    """In a Swiss, the entrants stay ranked by their numbers."""
    plan = Plan(format, seats).sized(AskedSize(**size), entrants)
    fixtures = [f for stage in plan.stages(entrants, lambda: range(entrants)) for f in stage]
    assert [fixture.number for fixture in fixtures] == list(range(1, plan.games + 1))
    return [fixture.entrants for fixture in fixtures]


def meetings(games):
    return Counter(pair for game in games for pair in combinations(sorted(game), 2))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("seats", [2, 3, 4])
def test_each_deal_is_played_by_one_table_from_every_seat(format, seats):
    for entrants in (seats, seats + 1, 7, 12):
        sets = {}
        for number, game in enumerate(games_of(format, entrants, seats, games=50), 1):
            sets.setdefault(deal_label(number, seats), []).append(game)
        for games in sets.values():
            assert len(set(games[0])) == seats
            assert sorted(games) == sorted(games[0][i:] + games[0][:i] for i in range(seats))


@pytest.mark.parametrize("entrants", [2, 3, 8, 9, 60])
def test_a_round_robin_gives_every_pair_its_games(entrants):
    met = meetings(games_of("round-robin", entrants, 2, games_per_pair=4))
    assert met == dict.fromkeys(combinations(range(entrants), 2), 4)


@pytest.mark.parametrize(("entrants", "seats"), [(5, 3), (5, 4), (8, 4), (13, 3), (60, 3), (60, 4)])
def test_larger_tables_are_a_balanced_sample_in_varied_order(entrants, seats):
    games = games_of("round-robin", entrants, seats, games_per_pair=12 * seats)
    sat = Counter(place for game in games for place in enumerate(game))
    assert len(sat) == entrants * seats
    assert len(set(sat.values())) == 1
    met = meetings(games)
    assert len(met) == entrants * (entrants - 1) // 2
    assert max(met.values()) - min(met.values()) <= 3 * seats  # three sets, of about twelve
    follows = Counter(pair for game in games[::seats] for pair in pairwise((*game, game[0])))
    assert len(follows) == 2 * len(met)
    assert max(abs(count - follows[b, a]) for (a, b), count in follows.items()) <= 4


@pytest.mark.parametrize("seats", [2, 3, 4])
def test_a_gauntlet_sets_the_first_entrant_against_each_other_equally(seats):
    games = games_of("gauntlet", 7, seats, games_per_pair=60)
    assert all(0 in game for game in games)
    assert {meetings(games)[0, other] for other in range(1, 7)} == {60}


@pytest.mark.parametrize(("entrants", "seats"), [(60, 2), (61, 2), (16, 2), (62, 4)])
def test_a_swiss_avoids_rematches_and_shares_out_the_byes(entrants, seats):
    games = games_of("swiss", entrants, seats, games_per_pair=seats, rounds=7)
    assert games[0] == tuple(range(seats))
    rematches = [pair for pair, count in meetings(games).items() if count > seats]
    assert len(rematches) <= (0 if seats == 2 else len(meetings(games)) // 100)
    played = Counter(entrant for game in games for entrant in game)
    assert set(played.values()) == {7 * seats, (7 - bool(entrants % seats)) * seats}


def test_the_schedule_is_part_of_the_folder_s_format():
    """A stored tournament is checked against its schedule, so a change needs a new version."""
    schedules = [games_of(f, 11, s, games=500) for f, s in product(FORMATS, (2, 3, 4))]
    assert hashlib.sha256(json.dumps(schedules).encode()).hexdigest()[:16] == "ac3a2499fbcb1aec"


def test_a_dry_run_of_sixty_counts_and_times_the_games_and_writes_nothing(azul, tmp_path):
    flags = ["--dry-run", "--games-per-pair", 10, "--seconds", 0.5, "--workers", 8]
    estimate = json.loads(azul("tournament", *["random"] * 60, *flags, "--json").stdout)
    assert (estimate["games"], len(set(estimate["entrants"]))) == (17_700, 60)
    assert estimate["seconds"] == 17_700 * 56 * 0.5 / 8
    assert "17.2 hours" in azul("tournament", *["random"] * 60, *flags).stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    ("flags", "games", "notice"),
    [
        ("--games 20", 20, ""),
        ("--games 21", 40, "21 games can't be balanced, so there will be 40"),
        ("--games-per-pair 3", 40, "3 games a pair can't be balanced, so there will be 4"),
        ("--games-per-pair 2 --seats 4", 20, "20 games, and a pair shares 12.0 on average"),
        ("--games-per-pair 1 --format swiss --rounds 3", 12, "so there will be 2"),
    ],
)
def test_a_total_that_cannot_be_balanced_is_rounded_up_with_a_notice(azul, flags, games, notice):
    done = azul("tournament", *["random"] * 5, "--dry-run", "--json", *flags.split())
    assert json.loads(done.stdout)["games"] == games
    assert notice in done.stderr if notice else done.stderr == ""
