import pytest

from azul.match import Clock, Forfeited, managing, offers
from tests.match.test_referee import move, reason, started


def standing(match, now=0.0):
    return {offer.kind: offer.seats for offer in offers.open_offers(match, now)}


def test_a_draw_among_three_takes_all_three_and_outlasts_the_moves_of_those_who_want_it():
    match = started(3)
    offers.answer(match, 0, "draw", "make", 0)
    offers.answer(match, 1, "draw", "make", 0)
    move(match)
    move(match)
    offers.answer(match, 0, "draw", "withdraw", 0)
    offers.answer(match, 2, "draw", "make", 0)
    assert standing(match) == {"draw": (1, 2)}
    offers.answer(match, 0, "draw", "make", 0)
    assert (match.result.ending, match.result.ranks) == ("draw", [1, 1, 1])


def test_a_seat_that_has_forfeited_has_no_share_in_a_draw():
    match = started(3)
    match.forfeit(Forfeited(1, "resigned"))
    for seat in 0, 2:
        offers.answer(match, seat, "draw", "make", 0)
    assert (match.result.winners, match.result.ranks) == ([0, 2], [1, 3, 1])


def test_a_take_back_is_for_the_first_to_ask_and_goes_when_that_seat_withdraws():
    match = started(3)
    for _ in range(3):
        move(match)
    for seat, action in (0, "make"), (1, "make"), (0, "withdraw"):
        offers.answer(match, seat, "take_back", action, 0)
    assert not standing(match)
    for seat in 1, 2, 0:
        offers.answer(match, seat, "take_back", "make", 0)
    assert (match.moves, match.awaited) == (1, 1)


def test_a_bots_move_ends_no_offer_and_an_open_seat_is_asked_like_a_person():
    match = started(3)
    managing.reassign(match, 1, "bot", "greedy")
    managing.reassign(match, 2, "")
    move(match)
    offers.answer(match, 0, "take_back", "make", 0)
    move(match)
    assert standing(match) == {"take_back": (0,)}
    match.join("Newcomer")
    assert not standing(match)


@pytest.mark.parametrize(
    ("clock", "seconds"),
    [(Clock(), 259200), (Clock(reserve_seconds=300), 120), (Clock(move_seconds=86400), 259200)],
)
def test_an_offer_lapses_sooner_in_a_quick_game(clock, seconds):
    match = started(clock=clock)
    offers.answer(match, 0, "abort", "make", 1000)
    assert standing(match, 999 + seconds) and not standing(match, 1000 + seconds)


def test_a_seat_that_has_made_too_many_offers_can_still_accept_one():
    match = started()
    for _ in range(offers.MOST_OFFERS):
        offers.answer(match, 0, "draw", "make", 0)
        offers.answer(match, 1, "draw", "decline", 0)
    assert reason(offers.answer, match, 0, "draw", "make", 0) == "TOO_MANY_CHANGES"
    offers.answer(match, 1, "draw", "make", 0)
    offers.answer(match, 0, "draw", "make", 0)
    assert match.result.ending == "draw"
