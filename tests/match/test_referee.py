import random

import pytest

from azul import Game, IllegalMove, Move, Record, Rules
from azul.match import (
    NO_CLOCK,
    Clock,
    Forfeited,
    Match,
    Moved,
    Refused,
    Settings,
    fallback_move,
    match_from_record,
    record_of,
)
from azul.rules import secret_from_seed

DEAL = ("BBYR", "KKWW", "BRRR", "YYKW", "BRKW")


def started(players=2, clock=NO_CLOCK, seed=7, script=(), **settings):
    match = Match(Settings(players, secret_from_seed(seed), clock=clock, **settings))
    match.script = list(script)
    for seat in range(players):
        match.join(f"P{seat}")
    return match


def move(match, seconds=0.0, rng=None):
    moves = match.game.legal_moves()
    chosen = rng.choice(moves) if rng else moves[0]
    return match.submit(match.game.to_move, chosen, match.turn, seconds)


def finish(match, seed=0):
    rng = random.Random(seed)
    while match.result is None:
        move(match, rng=rng)
    return match.result


def reason(call, *args):
    with pytest.raises((Refused, IllegalMove)) as refusal:
        call(*args)
    return refusal.value.reason


def test_a_seed_gives_the_same_game_as_in_the_rules():
    match, game = started(3), Game(3, seed=7)
    result = finish(match)
    for entry in match.log:
        if isinstance(entry, Moved):
            game.play(entry.move)
    assert (result.scores, result.winners) == (game.scores, game.winners)


def test_nothing_is_dealt_or_played_before_every_seat_is_taken():
    match = Match(Settings(2, secret_from_seed(7)))
    assert match.join("Ada", 1) == 1
    assert not any(match.game.factories)
    assert reason(match.submit, 0, Move.parse("1B1"), 0) == "MATCH_NOT_STARTED"
    assert reason(match.join, "Bo", 1) == "SEAT_TAKEN"
    assert reason(match.join, "Bo", 2) == "INVALID_FIELD"
    assert match.join("Bo") == 0
    assert reason(match.join, "Cy") == "MATCH_FULL"


def test_a_refused_move_leaves_the_log_and_the_clock_alone():
    match = started(clock=Clock(reserve_seconds=10), script=[DEAL])
    log = list(match.log)
    assert reason(match.submit, 1, Move.parse("1B1"), 0) == "NOT_YOUR_TURN"
    assert reason(match.submit, 0, Move.parse("1B1"), 1) == "WRONG_TURN"
    assert reason(match.submit, 0, Move.parse("1K1"), 0, 3.0) == "COLOR_NOT_IN_SOURCE"
    assert (match.log, match.turn, match.reserves) == (log, 0, [10, 10])


def test_a_reserve_loses_the_time_used_and_gains_the_increment():
    match = started(clock=Clock(reserve_seconds=10, increment_seconds=1, startup_seconds=5))
    assert match.allowance == 15
    move(match, 7)
    move(match, 2)
    assert match.reserves == [9, 11]
    assert match.allowance == 9


def test_the_nearer_of_the_move_limit_and_the_reserve_ends_a_turn():
    match = started(clock=Clock(move_seconds=4, reserve_seconds=5))
    assert match.allowance == 4
    assert move(match, 4)
    move(match)
    assert match.allowance == 1
    assert not move(match, 1.01)
    assert (match.result.ending, match.result.winners) == ("forfeit", [1])
    assert match.result.forfeits == {0: "timeout"}


def test_a_timeout_can_play_the_fallback_instead():
    match = started(clock=Clock(move_seconds=1, on_timeout="fallback"), script=[DEAL])
    assert not move(match, 2)
    assert match.log[-1] == Moved(0, Move.parse("1B2"), 1, "referee")
    assert match.result is None


def test_the_fallback_is_the_first_move_that_drops_the_fewest_tiles():
    game = Game(2, manual_deals=True)
    game.deal(["BBBB", "YYYY", "RRRR", "KKKK", "WWWW"])
    assert str(fallback_move(game)) == "1B4"


@pytest.mark.parametrize("rules", ["official", "house", "gray"])
def test_a_forfeited_seat_is_played_on_and_ranks_last_whatever_it_scores(rules):
    match = started(3, rules=Rules.parse(rules))
    match.forfeit(Forfeited(0, "resigned"))
    assert reason(match.forfeit, Forfeited(0, "resigned")) == "SEAT_FORFEITED"
    result = finish(match)
    assert result.scores[0] == max(result.scores)  # the fallback beats random play
    assert result.ranks[0] == 3
    assert 0 not in result.winners
    assert {e.chooser for e in match.log if isinstance(e, Moved) and e.seat == 0} == {"referee"}


def test_nobody_wins_if_every_seat_fails_at_once():
    match = started()
    match.forfeit(Forfeited(0, "failed_to_start"), Forfeited(1, "failed_to_start"))
    assert match.result.winners == []


def test_an_impossible_scripted_deal_calls_the_match_off():
    match = started(script=[("BBBB",) * 5, ("BBBB",) * 5])
    result = finish(match)
    assert (result.ending, result.winners, result.ranks) == ("aborted", [], [])
    assert "round 2" in match.log[-1].detail


@pytest.mark.parametrize("seed", range(12))
def test_a_log_restores_its_match_and_a_record_its_result(seed):
    rng = random.Random(seed)
    rules = Rules.parse(rng.choice(["official", "house", "gray"]))
    clock = Clock(reserve_seconds=99, increment_seconds=1)
    match = started(2 + seed % 3, clock, seed, rules=rules)
    while match.result is None:
        if rng.random() < 0.01:
            match.forfeit(Forfeited(match.game.to_move, "crashed"))
        else:
            move(match, rng.random(), rng)
    restored = Match(match.settings, match.log)
    for field in ("game", "turn", "reserves", "result", "names"):
        assert getattr(restored, field) == getattr(match, field)
    text = str(record_of(match, with_secret=True))
    assert match_from_record(Record.parse(text)).result == match.result


def test_a_record_holds_the_secret_only_if_every_deal_came_from_it():
    assert record_of(started()).secret is None
    assert record_of(started(), with_secret=True).secret == secret_from_seed(7)
    assert record_of(started(script=[DEAL]), with_secret=True).secret is None


@pytest.mark.parametrize("seconds", [-1, float("nan"), float("inf")])
def test_a_clock_refuses_a_time_that_is_none(seconds):
    with pytest.raises(ValueError, match="move_seconds"):
        Clock(move_seconds=seconds)
