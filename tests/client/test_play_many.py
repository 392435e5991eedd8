from concurrent.futures import ThreadPoolExecutor

import pytest

from azul_client import IllegalMoveError, InvalidRequestError, format_move


def seated(client, matches, **settings):
    created = [client.create_match(rules="max_rounds=1", **settings) for _ in range(matches)]
    return [client.join(match.id, name) for match in created for name in ("Ada", "Grace")]


def first_moves(turns):
    return [turn.legal_moves[0] for turn in turns]


def moves_of(client, match_id):
    events = [frame.event for frame in client.poll_events(match_id).frames]
    return [(match_id, e.moved.turn, e.moved.notation) for e in events if e.HasField("moved")]


@pytest.mark.slow
def test_a_farm_is_asked_once_for_each_turn_through_a_kill_a_drain_and_a_dropped_seat(
    connect, start_azul_server, tmp_path
):
    server = start_azul_server(data=tmp_path)
    client = connect(server.address)
    seats, asked, starts, batches = seated(client, 12), [], [], []
    faults = {2: lambda: client.drop_streams(seats[0].match_id), 4: server.kill, 6: server.stop}

    def choose(turns):
        batches.append(len(turns))
        asked.extend((t.match_id, t.number, format_move(t.legal_moves[0])) for t in turns)
        number = min(faults, default=None)
        if any(turn.number == number for turn in turns):
            faults.pop(number)()
            if number > 2:
                threads.submit(server.start)
        return first_moves(turns)

    with ThreadPoolExecutor(1) as threads:
        results = client.play_many(seats, choose, on_start=starts.append)
    assert results == [seat.get_match().result for seat in seats]
    played = [move for seat in seats[::2] for move in moves_of(client, seat.match_id)]
    assert sorted(asked) == sorted(played)
    assert len(starts) == len(seats) and max(batches) > 1
    assert server.log.count('"serving"') == 3


def test_one_seats_error_is_raised_and_forfeits_nothing(client):
    seats = seated(client, 2, seed=7)
    with pytest.raises(IllegalMoveError, match="COLOR_NOT_IN_SOURCE"):
        client.play_many(seats, lambda turns: ["1R2"] * len(turns))
    with pytest.raises(InvalidRequestError, match="a list of"):
        client.play_many(seats, lambda turns: "1B2")
    assert [list(result.forfeits) for result in client.play_many(seats, first_moves)] == [[]] * 4
    assert client.play_many([], first_moves) == []


def test_with_on_error_the_other_seats_play_on(client):
    illegal, _, unreadable, _, *good = seated(client, 3, seed=7)
    stranger = client.seat(illegal.match_id, "a token of no seat")
    bad_moves, errors = {illegal.match_id: "1R2", unreadable.match_id: "pass"}, []

    results = client.play_many(
        [illegal, unreadable, stranger, *good],
        lambda turns: [bad_moves.get(turn.match_id, turn.legal_moves[0]) for turn in turns],
        on_error=lambda seat, error: errors.append((seat.token, error.reason)),
    )
    assert [result is not None for result in results] == [False, False, False, True, True]
    assert set(errors) == {
        (illegal.token, "COLOR_NOT_IN_SOURCE"),
        (unreadable.token, "MALFORMED_MOVE"),
        (stranger.token, "WRONG_TOKEN"),
    }
