"""What several scenarios set up or check."""

import random
from contextlib import contextmanager

import pytest

from tests.clients.driver import Failure

ADMIN_KEY = "the-admin-key-of-the-tests"


def start_match(referee, **settings):
    """A running match, and its two seats."""
    created = referee.create_match(2, **{"seed": 7, **settings})
    creator = created.creator_token  # which a seat with a player id takes
    ada, grace = (
        referee.join(created.id, name, creator_token=creator) for name in ("Ada", "Grace")
    )
    return created.id, ada, grace


def play_first_move(seat):
    match = seat.get_match()
    return seat.submit(match.legal_moves[0], turn=match.turn)


def answer_turns(client, before_answer=lambda number: None):
    """Plays random moves as the client's bot. Returns the turns asked, and the call's results."""
    rng, asked = random.Random(1), []
    while (line := client.read())[0] == "turn":
        number, _, *moves = line[1]
        asked.append((int(number), rng.choice(moves)))
        before_answer(int(number))
        client.send(asked[-1][1])
    return asked, [int(word) for word in line[1]]


def moves_of(referee, match_id, seat):
    """The moves that a seat made in a finished match, with their turns."""
    moves = [f.event.moved for f in referee.watch(match_id) if f.event.HasField("moved")]
    return [(move.turn, move.notation) for move in moves if move.seat == seat]


@contextmanager
def fails(reason, code, message=""):
    with pytest.raises(Failure) as caught:
        yield
    assert (caught.value.reason, caught.value.code) == (reason, code.value[0]), caught.value
    assert message in str(caught.value)
