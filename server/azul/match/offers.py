"""What the people at a table can agree on: a draw, calling the match off, or a take-back."""

from azul.match import managing
from azul.match.clock import Clock
from azul.match.log import OfferAction, Offered, OfferKind, standing
from azul.match.moved import Moved
from azul.match.referee import Match
from azul.match.refused import Refused

MOST_OFFERS = 50  # of one seat, so that nobody can pester the others or grow a log for ever

_QUICK_MOVE = 3600.0
_QUICK_LAPSE, _SLOW_LAPSE = 120.0, 3 * 24 * 3600.0


def lapse_seconds(clock: Clock) -> float:
    """How long an offer stays open. In a quick game, who made it will soon have gone."""
    is_quick = any(0 < it <= _QUICK_MOVE for it in (clock.move_seconds, clock.reserve_seconds))
    return _QUICK_LAPSE if is_quick else _SLOW_LAPSE


def open_offers(match: Match, now: float) -> list[Offered]:
    """`now` is in Unix time, here and below."""
    return [offer for offer in match.offers.values() if offer.seats and now < offer.lapses]


def answer(match: Match, seat: int, kind: OfferKind, action: OfferAction, now: float) -> None:
    """Makes, declines or withdraws an offer. What is so already adds no entry."""
    match.require_running()
    match.require_playing(seat)
    earlier = next((offer for offer in open_offers(match, now) if offer.kind == kind), None)
    seats = earlier.seats if earlier else ()
    lapses = earlier.lapses if earlier else round(now + lapse_seconds(match.settings.clock), 3)
    if action == "make" and seat not in seats:
        _make(match, Offered(seat, kind, action, (*seats, seat), lapses))
    elif action == "decline" and seats:
        match.apply(Offered(seat, kind, action))
    elif action == "withdraw" and seat in seats:
        was_its_own_move = kind == "take_back" and seat == seats[0]
        others = () if was_its_own_move else tuple(other for other in seats if other != seat)
        match.apply(Offered(seat, kind, action, others, lapses if others else 0.0))


def _make(match: Match, offer: Offered) -> None:
    table = range(len(match.seats))
    moves = _moves_to_undo(match, offer.seats[0]) if offer.kind == "take_back" else 0
    is_agreed = all(seat in offer.seats for seat in table if match.is_person(seat))
    if not is_agreed and _offers_by(match, offer.seat) >= MOST_OFFERS:
        raise Refused("TOO_MANY_CHANGES", f"a seat can make {MOST_OFFERS} offers in a match")
    match.apply(offer)
    if not is_agreed:
        return
    if offer.kind == "take_back":
        managing.take_back(match, moves)
    elif offer.kind == "draw":
        playing = [seat for seat in table if seat not in match.forfeits]
        match.decide("draw", playing, "the players agreed on a draw")
    else:
        match.call_off("aborted", "the players agreed to call the match off")


def _moves_to_undo(match: Match, seat: int) -> int:
    """The seat's last move and all since. Refuses if they can't be taken back.

    Sending a split factory's leftovers counts as a part of the take that it follows.
    """
    entries = (match.log[index] for index in reversed(standing(match.log)))
    for count, moved in enumerate((entry for entry in entries if isinstance(entry, Moved)), 1):
        if moved.seat == seat and moved.chooser != "record" and moved.move.kind != "send":
            managing.require_take_back_possible(match, count)
            return count
    raise Refused("TOO_FEW_MOVES", "this seat has made no move that could be taken back")


def _offers_by(match: Match, seat: int) -> int:
    return sum(isinstance(e, Offered) and e.seat == seat and e.action == "make" for e in match.log)
