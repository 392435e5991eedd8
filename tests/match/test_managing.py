import random
from contextlib import suppress
from typing import get_args

import pytest

from azul import Record, Rules
from azul.match import (
    Clock,
    Dealt,
    Erased,
    Forfeited,
    Match,
    Moved,
    Refused,
    Revoked,
    Settings,
    managing,
    match_from_record,
    offers,
    record_text,
)
from azul.match.log import OfferAction
from azul.match.sentences import sentence
from azul.rules import secret_from_seed
from azul.wire.events import entry_from_proto, event_to_proto
from tests.match.test_referee import DEAL, finish, move, reason, started

FACTS = [
    "game",
    "log",
    "seats",
    "turn",
    "moves",
    "opened",
    "used",
    "paused",
    "reserves",
    "result",
    "awaited",
    "allowance",
    "offers",
    "warned",
]


def facts(match):
    return {name: getattr(match, name) for name in FACTS}


def erase(match, seat, last):
    match.apply(Erased(seat, managing.named_in(match, seat, last)))


def play_round(match, rng):
    number = match.game.round
    while match.game.round == number:
        move(match, rng=rng)


def test_a_take_back_restores_the_game_and_the_reserves_under_a_new_turn_number():
    match = started(clock=Clock(reserve_seconds=60, increment_seconds=1))
    move(match, 5)
    position, reserves = match.game.position(), list(match.reserves)
    undone = match.game.legal_moves()[0]
    move(match, 7)
    move(match, 9)
    managing.take_back(match, 2)
    assert (match.game.position(), match.reserves) == (position, reserves)
    assert (match.turn, match.moves, match.moves_taken_back) == (4, 1, 2)
    for old_turn in range(4):
        assert reason(match.submit, 1, undone, old_turn) == "WRONG_TURN"
    assert reason(managing.take_back, match, 2) == "TOO_FEW_MOVES"
    assert reason(managing.take_back, match, 0) == "INVALID_FIELD"


@pytest.mark.parametrize("rules", ["official", "house"])
def test_a_round_that_is_reached_again_gets_its_deal_again(rules):
    match, rng = started(rules=Rules.parse(rules)), random.Random(1)
    play_round(match, rng)
    deal = match.game.factories
    for _ in range(10):  # under the house rules, each way to play leaves another bag
        managing.take_back(match, match.moves)
        play_round(match, rng)
        assert match.game.factories == deal
    finish(match)
    text = record_text(match, with_secret=True)
    assert text.startswith(f"# moves taken back: {match.moves_taken_back}\n")
    assert match_from_record(Record.parse(text)).result == match.result


def test_a_take_back_leaves_a_forfeit_standing():
    match = started(3)
    move(match)
    move(match)
    match.forfeit(Forfeited(0, "resigned"))
    managing.take_back(match, 2)
    assert (match.log[-1].seat, match.log[-1].chooser, match.awaited) == (0, "referee", 1)
    assert "forfeit 1 resigned" in record_text(match)


def test_given_deals_come_first_also_after_a_take_back():
    second = ("BBBB", "YYYY", "RRRR", "KKKK", "WWWW")
    match, rng = started(deals=(DEAL, second)), random.Random(0)
    for _ in range(2):
        play_round(match, rng)
        assert match.game.factories == second
        managing.take_back(match, 3)
    play_round(match, rng)
    play_round(match, rng)
    assert [entry.given for entry in match.log if isinstance(entry, Dealt)] == [True] * 4 + [False]


def test_time_used_before_a_pause_stays_used():
    match = started(clock=Clock(move_seconds=10, reserve_seconds=100))
    managing.pause(match, 4)
    managing.pause(match, 4)
    assert (match.awaited, match.allowance) == (None, 6)
    assert reason(move, match) == reason(match.time_out) == "MATCH_PAUSED"
    managing.resume(match)
    assert (match.awaited, match.opened) == (0, len(match.log))
    assert move(match, 5)
    assert (match.reserves[0], match.allowance) == (91, 10)


def test_the_referee_does_not_move_while_the_match_is_paused():
    match = started(3)
    managing.pause(match)
    match.forfeit(Forfeited(0, "resigned"))
    assert match.moves == 0
    managing.resume(match)
    assert (match.moves, match.awaited) == (1, 1)


@pytest.mark.parametrize(
    ("clock", "left"),
    [
        (Clock(reserve_seconds=300, increment_seconds=5), 0),
        (Clock(reserve_seconds=300, startup_seconds=20), 0),
        (Clock(reserve_seconds=300, move_seconds=60), 240),
    ],
)
def test_a_timeout_is_charged_to_the_reserve(clock, left):
    match = started(clock=clock)
    match.time_out()
    assert match.reserves == Match(match.settings, match.log).reserves == [left, 300]


def test_play_waits_at_an_open_seat_and_a_new_token_gets_no_new_time():
    match = started()
    opened = match.opened
    managing.reassign(match, 0, "Ada")
    assert (match.opened, match.names) == (opened, ["Ada", "P1"])
    managing.reassign(match, 0, "")
    assert match.awaited is None
    assert match.join("Bo") == 0
    assert (match.awaited, match.opened) == (0, len(match.log))
    assert reason(managing.leave, match, 0) == "MATCH_STARTED"


def test_erasing_removes_a_seats_names_from_the_whole_log():
    match = started()
    managing.reassign(match, 0, "Ada")
    erase(match, 0, last=2)
    assert "P0" not in repr(match.log) and match.names == ["Ada", "P1"]
    erase(match, 0, last=len(match.log))
    assert "Ada" not in repr(match.log) and match.names == ["Anonymous", "P1"]


def test_a_match_has_room_for_only_so_many_changes_but_can_always_go_on():
    match = started()
    for _ in range(managing.MOST_CHANGES):
        managing.resume(match)
        managing.pause(match)
    assert reason(managing.reassign, match, 0, "Ada") == "TOO_MANY_CHANGES"
    managing.resume(match)
    assert finish(match).winners


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(12))
def test_a_managed_match_comes_back_whole_from_its_events(seed):
    rng = random.Random(seed)
    rules = Rules.parse(rng.choice(["official", "house", "gray"]))
    players = 2 + seed % 3
    clock = Clock(reserve_seconds=999, increment_seconds=1)
    match = Match(Settings(players, secret_from_seed(seed), rules, clock=clock, warnings=99))
    managing.leave(match, match.join("Gone"))
    for seat in range(players):
        managing.reassign(match, seat, f"P{seat}")
    while match.result is None:
        before = match
        unchanged, match, chance = (
            facts(Match(before.settings, before.log)),
            match.copy(),
            rng.random(),
        )
        if chance < 0.05 and match.moves:
            managing.take_back(match, rng.randint(1, min(match.moves, 12)))
        elif chance > 0.9:
            kind, action = rng.choice(["draw", "take_back"]), rng.choice(get_args(OfferAction))
            with suppress(Refused):
                offers.answer(match, rng.randrange(players), kind, action, 1e9 + rng.random())
        elif chance > 0.87:
            with suppress(Refused):
                managing.add_time(match, rng.randrange(players), 5)
        elif chance > 0.85:
            match.apply(Revoked(rng.randrange(players)))
        elif chance > 0.83 and match.awaited is not None:
            match.forgive("illegal_move", "no such move", 1.0)
        elif chance < 0.08:
            managing.pause(match, rng.random())
        elif chance < 0.09 and not match.paused:
            match.forfeit(Forfeited(match.game.to_move, "crashed"))
        elif match.paused:
            managing.resume(match)
        else:
            move(match, rng.random(), rng)
        assert facts(before) == unchanged
    managing.name_rematch(match, "next")
    erase(match, 0, last=len(match.log))
    told = Match(match.settings)
    for entry in match.log:
        event = event_to_proto(told, entry)
        assert sentence(told, entry).endswith(".")
        told.apply(entry_from_proto(event))
        if event.HasField("taken_back"):
            assert event.taken_back.position == told.game.position()
            assert isinstance(told.log[event.taken_back.first_event - 1], Moved)
    assert facts(told) == facts(match)
    recorded = match_from_record(Record.parse(record_text(match)))
    assert recorded.result == (None if match.result.ending == "draw" else match.result)
