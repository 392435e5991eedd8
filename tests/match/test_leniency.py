"""Warnings, added time, and the limit on a first move."""

import pickle

import pytest

from azul import Move, Record
from azul.match import (
    Clock,
    Match,
    SeatFailure,
    Warned,
    fallback_move,
    managing,
    match_from_record,
    record_text,
    settle,
)
from tests.match.test_referee import DEAL, move, reason, started

ILLEGAL = Move.parse("9B1")
SECOND = Clock(move_seconds=1)


def test_late_and_illegal_moves_share_a_seats_warnings_and_the_next_one_forfeits():
    match, lost = started(clock=SECOND, warnings=2, script=[DEAL]), []
    for answer, seconds in [(ILLEGAL, 0.25), (Move.parse("4Y3"), 5.0)]:
        fallback = fallback_move(match.game)
        assert not settle(match, answer, seconds, lost.append)
        played = match.log[-1]
        assert (played.move, played.chooser) == (fallback, "referee")
        assert played.seconds == min(seconds, 1)
        move(match)
    assert [(it.seat, it.reason) for it in match.warned] == [(0, "illegal_move"), (0, "timeout")]
    assert not lost and match.warnings_of(1) == 0
    settle(match, ILLEGAL, 0.0, lost.append)
    assert match.result.forfeits == {0: "illegal_move"} and len(lost) == 1
    assert Match(match.settings, pickle.loads(pickle.dumps(match.log))).log == match.log
    text = record_text(match)
    assert "warning 1 illegal_move" in text and "warning 1 timeout" in text
    assert (
        record_text(match_from_record(Record.parse(text))).partition("deal")[2]
        == text.partition("deal")[2]
    )
    assert pickle.loads(pickle.dumps(match.settings)) == match.settings


@pytest.mark.parametrize("failure", ["crashed", "bad_reply", "resigned"])
def test_no_other_failure_gets_a_warning(failure):
    match = started(warnings=5)
    settle(match, SeatFailure(failure, ""))
    assert match.result.forfeits == {0: failure}


def test_a_clock_that_falls_back_uses_up_no_warning():
    match = started(clock=Clock(move_seconds=1, on_timeout="fallback"), warnings=1)
    match.time_out()
    assert match.moves == 1 and not match.warned


def test_a_warning_is_taken_back_with_its_move():
    match = started(clock=SECOND, warnings=1)
    match.time_out()
    match.time_out()
    managing.take_back(match, 1)
    assert match.warned == [Warned(0, "timeout", "no move within 1 s")]


def test_time_that_is_added_out_of_turn_lasts_for_the_seats_next_move():
    match = started(clock=SECOND)
    managing.add_time(match, 1, 10)
    allowances = []
    for _ in range(4):
        allowances.append(match.allowance)
        move(match)
    assert allowances == [1, 11, 1, 1]
    assert reason(managing.add_time, match, 1, float("nan")) == "INVALID_FIELD"


def test_a_clock_that_runs_out_before_a_first_move_makes_no_loser_if_there_is_such_a_limit():
    match = started(clock=SECOND, first_move_seconds=30, warnings=3)
    move(match)
    assert not move(match, seconds=2)
    assert match.result.ending == "expired" and not match.forfeits


def test_the_limit_on_a_first_move_spares_hosted_bots_and_later_moves():
    match = started(first_move_seconds=30)
    managing.reassign(match, 1, "bot", "greedy")
    allowances = []
    for _ in range(3):
        allowances.append(match.allowance)
        move(match)
    assert allowances == [30, None, None]
