"""What scenarios can't say of `PlayMany`: its size, its limits and its end."""

import queue

import pytest

from azul.v1 import play_pb2
from tests.service.support import Wire, refused


class Farm:
    def __init__(self, wire):
        self.outbox = queue.SimpleQueue()
        self.call = wire.raw("PlayMany", iter(self.outbox.get, None))
        self.call.add_done_callback(lambda _: self.outbox.put(None))

    def attach(self, table, seat, tags):
        attach = {"match_id": table.id, "token": table.tokens[seat]}
        self.send([{"tag": tag, "attach": attach} for tag in tags])

    def send(self, requests):
        self.outbox.put(play_pb2.PlayManyRequest(requests=requests).SerializeToString())

    def hear(self, count):
        heard = []
        while len(heard) < count:
            responses = next(self.call).responses
            assert 0 < len({response.tag for response in responses}) <= 256
            heard += responses
        return heard


def test_thousands_of_answers_to_one_turn_play_one_move(wire):
    table, farm, tags = wire.start(), Farm(wire), range(2**32 - 2000, 2**32)
    farm.attach(table, 0, tags)
    turns = {it.tag: it.turn for it in farm.hear(2 * len(tags)) if it.HasField("turn")}
    assert sorted(turns) == list(tags)
    farm.send([{"tag": tag, "answer": {"move": turns[tag].legal_moves[0]}} for tag in tags])
    assert [it.refused.reason for it in farm.hear(len(tags) - 1)] == ["WRONG_TURN"] * 1999
    assert wire.get(table).turn == 1
    farm.call.cancel()


def test_the_stream_ends_once_its_caller_is_done_and_its_last_match_is_over(wire):
    table, farm = wire.start(), Farm(wire)
    farm.attach(table, 1, [0])
    farm.outbox.put(None)
    assert farm.hear(1)[0].start.seat == 1
    wire.Resign(match_id=table.id, token=table.tokens[0])
    assert [list(message.responses[0].over.result.winners) for message in farm.call] == [[1]]


def test_each_seat_counts_as_a_stream_until_it_ends(start_azul_server):
    wire = Wire(start_azul_server("--max-streams", 3))
    first, second, farm = wire.start(), wire.start(), Farm(wire)
    farm.attach(first, 1, [1, 2, 3])
    assert sorted(it.failed.reason for it in farm.hear(3)) == ["", "", "TOO_MANY_STREAMS"]
    wire.Resign(match_id=first.id, token=first.tokens[0])
    assert all(it.HasField("over") for it in farm.hear(2))
    farm.attach(second, 1, [4, 5])
    assert all(it.HasField("start") for it in farm.hear(2))

    farm.outbox.put(b"\xff\xff\xff")
    with refused("INVALID_FIELD", "PlayManyRequest"):
        farm.hear(1)
    again = Farm(wire)
    again.attach(second, 1, [1, 2])
    assert all(it.HasField("start") for it in again.hear(2))
    again.call.cancel()


def test_empty_messages_count_toward_the_rate(start_azul_server):
    farm = Farm(Wire(start_azul_server("--max-rate", 1)))
    for _ in range(200):
        farm.send([])
    with refused("RATE_LIMITED"):
        farm.hear(1)


@pytest.mark.slow
def test_without_the_key_only_a_stream_that_has_attached_a_seat_stays_open(start_azul_server):
    server = start_azul_server("--api-key", "k" * 20)
    wire = Wire(server, "k" * 20)
    table, seated, keyed = wire.start(), Farm(Wire(server)), Farm(wire)
    seated.attach(table, 1, [0])
    assert seated.hear(1)[0].HasField("start")
    with refused("API_KEY_REQUIRED"):
        Farm(Wire(server)).hear(1)
    wire.Resign(match_id=table.id, token=table.tokens[0])
    keyed.attach(table, 0, [0])
    assert seated.hear(1)[0].HasField("over") and keyed.hear(2)[1].HasField("over")
    seated.call.cancel()
    keyed.call.cancel()
