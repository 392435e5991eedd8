import secrets

import pytest

from tests.service.support import reason_of, refused


def outcomes(futures):
    return [reason_of(f.exception()) if f.exception() else f.result() for f in futures]


def test_racing_repeats_of_a_create_make_one_match(wire):
    fields = {"request_id": "1", "creator_token": secrets.token_hex(), "seats": [{"bot": "random"}]}
    first, *others = outcomes([wire.future("CreateMatch", **fields) for _ in range(8)])
    assert others == [first] * 7
    wire.JoinMatch(match_id=first.match.id, name="Ada")
    assert wire.CreateMatch(**fields) == first
    with refused("REQUEST_ID_REUSED"):
        wire.CreateMatch(**fields, players=3)


def test_a_request_id_alone_yields_neither_a_seat_nor_a_creators_token(wire):
    created = wire.CreateMatch(request_id="1", creator_token=secrets.token_hex(), players=3)
    with refused("INVALID_FIELD", "creator_token"):
        wire.CreateMatch(request_id="1", players=3)
    other = wire.CreateMatch(request_id="1", creator_token=secrets.token_hex(), players=3)
    assert other.match.id != created.match.id

    join = {"match_id": created.match.id, "name": "Ada", "request_id": "1", "seat": 0}
    wire.JoinMatch(**join, token="a" * 16)
    with refused("INVALID_FIELD", "token"):
        wire.JoinMatch(**join)
    with refused("SEAT_TAKEN"):
        wire.JoinMatch(**join, token="b" * 16)


def test_one_token_never_holds_two_seats(wire):
    join = {"match_id": wire.CreateMatch().match.id, "token": "a" * 16}
    assert wire.JoinMatch(**join, name="Ada", request_id="1").seat == 0
    with refused("REQUEST_ID_REUSED"):
        wire.JoinMatch(**join, name="Grace", request_id="1")
    with refused("INVALID_FIELD", "holds a seat already"):
        wire.JoinMatch(**join, name="Ada", request_id="2")


@pytest.mark.parametrize(
    ("seat", "winners", "reason"), [(1, 1, "SEAT_TAKEN"), (None, 2, "MATCH_FULL")]
)
def test_of_racing_joins_one_wins_each_seat(wire, seat, winners, reason):
    match_id = wire.CreateMatch().match.id
    joins = [
        wire.future("JoinMatch", match_id=match_id, name=f"P{n}", seat=seat) for n in range(20)
    ]
    won = {o.seat: f"P{n}" for n, o in enumerate(outcomes(joins)) if o != reason}
    assert outcomes(joins).count(reason) == 20 - winners
    seats = wire.GetMatch(match_id=match_id).match.seats
    assert {index: seat.name for index, seat in enumerate(seats) if seat.name} == won


def test_racing_repeats_of_a_move_play_it_once_and_all_get_its_event(wire):
    table = wire.start()
    submit = wire.next_move(table, request_id="m")
    first, *others = outcomes([wire.future("SubmitMove", **submit) for _ in range(10)])
    assert others == [first] * 9
    wire.move(table, 3)
    assert wire.SubmitMove(**submit) == first
    assert wire.get(table).turn == 4
    with refused("REQUEST_ID_REUSED"):
        wire.SubmitMove(**submit | {"turn": 4})


def test_of_racing_moves_for_one_turn_one_is_played(wire):
    table = wire.start()
    submit = wire.next_move(table)
    moves = wire.get(table).legal_moves[:10]
    answers = outcomes([wire.future("SubmitMove", **submit | {"move": move}) for move in moves])
    assert answers.count("WRONG_TURN") == 9
    assert [a.event for a in answers if a != "WRONG_TURN"] == wire.events(table)[4:]


def test_a_refused_move_has_a_reason_and_does_not_use_up_its_request_id(wire):
    table = wire.start()
    submit = wire.next_move(table, request_id="m")
    with refused("SOURCE_EMPTY", "center"):
        wire.SubmitMove(**submit | {"move": {"take": {"center": True, "color": 1, "line": 1}}})
    assert wire.SubmitMove(**submit).event.moved.turn == 0


def test_a_reply_that_is_lost_comes_again_on_the_repeat(wire):
    table, bystander = wire.start(), wire.start()
    submit = wire.next_move(table, request_id="m")
    wire.FailNextCall(match_id=table.id, method="SubmitMove")
    wire.move(bystander)
    assert wire.get(table).turn == 0
    with refused("INJECTED_FAULT"):
        wire.SubmitMove(**submit)
    assert wire.SubmitMove(**submit).event == wire.events(table)[-1]
    assert wire.get(table).turn == 1


def test_a_broken_play_stream_loses_nothing_and_a_repeated_answer_is_harmless(wire):
    table = wire.start()
    stream = wire.attach(table, 0)
    start, turn = stream.hear("start"), stream.hear("turn")
    assert wire.DropStreams(match_id=table.id).dropped == 1
    with refused("INJECTED_FAULT"):
        stream.hear("turn")

    stream = wire.attach(table, 0)
    assert (stream.hear("start"), stream.hear("turn")) == (start, turn)
    stream.answer(turn)
    stream.answer(turn)
    assert stream.hear("refused").reason == "WRONG_TURN"
    wire.move(table)
    assert stream.hear("turn").number == 2
    wire.Resign(match_id=table.id, token=table.tokens[1])
    assert stream.hear("over").result.winners == [0]
    assert list(stream.call) == []
