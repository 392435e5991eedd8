"""Generated requests: whatever comes, the server answers with a reason and carries on."""

import random
import re
from contextlib import suppress
from pathlib import Path

import grpc
import pytest
from google.protobuf.message_factory import GetMessageClass

from azul.rules import MOVE_COUNT, Game, Move
from azul.service.errors import ApiError
from azul.v1 import errors_pb2
from azul.wire.moves import move_to_proto
from tests.service.support import METHODS, Wire, reason_of

INTEGERS = [0, 1, 1, 2, 2, 3, 4, 5, 6, 10, 200, -1, 2**31 - 1, -(2**31)]
FLOATS = [0, 0.01, 1, 1e6, -1, 5e-324, 1e308, float("inf"), float("-inf"), float("nan")]
TEXTS = ["", " ", "0", "7", "٣", "x" * 16, "\0", "a\nb", "\u202e", "😀" * 5000, "%s{0}", "' OR 1--"]
BOTS = [
    "random",
    "greedy",
    "unruly",
    "unruly:seconds=x",
    "random:",
    "random:a=\x1b",
    "a.py",
    "cmd:",
]
REASONS = {name.removeprefix("ERROR_REASON_") for name in errors_pb2.ErrorReason.keys()}  # noqa: SIM118
EXPECTED = REASONS - {"INTERNAL_ERROR"}


def garbled(rng, text):
    for _ in range(rng.choice([0, 1, 1, 3])):
        at = rng.randrange(len(text) + 1)
        patch = rng.choice(["", "9", "R", "/", " ", "\n", "-", "*", "99999999999999999999", "²"])
        text = text[:at] + patch + text[at + rng.choice([0, 1, 5, 1000]) :]
    return text


def fill(rng, message, known):
    """Sets fields at random. Those named in `known` mostly get values that get past the door."""
    for field in message.DESCRIPTOR.fields:
        if rng.random() < (0.05 if field.name in ("match_id", "token", "move") else 0.6):
            continue
        if field.name == "move" and rng.random() < 0.7:  # well formed, so the rules must judge it
            message.move.CopyFrom(move_to_proto(Move.from_index(rng.randrange(MOVE_COUNT))))
            continue
        for _ in range(rng.choice([1, 2, 5]) if field.is_repeated else 1):
            if field.name == "labels":
                message.labels[rng.choice(TEXTS)] = rng.choice(TEXTS)
            elif field.message_type:
                inner = getattr(message, field.name)
                fill(rng, inner.add() if field.is_repeated else inner, known)
            elif field.is_repeated:
                getattr(message, field.name).append(value(rng, field, known))
            else:
                setattr(message, field.name, value(rng, field, known))
    return message


def value(rng, field, known):
    if field.type == field.TYPE_STRING:
        if field.name in known and rng.random() < 0.9:
            text = rng.choice(known[field.name])
            return garbled(rng, text) if field.name in ("position", "record") else text
        return rng.choice(TEXTS)
    if field.type == field.TYPE_BYTES:
        return garbled(rng, known["record"][0]).encode(rng.choice(["utf-8", "utf-16", "utf-32"]))
    if field.name == "wait_seconds":
        return rng.choice([0, 0.001, -1, float("nan")])
    if field.name == "wait_for":
        return rng.choice([0, -1])
    choices = {field.TYPE_DOUBLE: FLOATS, field.TYPE_BOOL: [False, True]}
    choices |= {field.TYPE_UINT32: [0, 0, 1, 2**32 - 1], field.TYPE_UINT64: [0, 2**64 - 1]}
    return rng.choice(choices.get(field.type, INTEGERS))


def request_bytes(rng, name, known):
    data = fill(rng, GetMessageClass(METHODS[name].input_type)(), known).SerializeToString()
    if not name.startswith("Poll") and rng.random() < 0.15:
        at = rng.randrange(len(data) + 1)
        return data[:at] + rng.randbytes(rng.randrange(4)) + data[at + rng.randrange(4) :]
    return data


def send(wire, rng, name, table, known):
    request = request_bytes(rng, name, known)
    if name.startswith("Poll"):  # one with no `wait_seconds` would wait for long
        request = wire.request(name, wait_seconds=0) + request
    if name == "WatchMatch":  # one that waits for a rematch would outlast its match
        request += b"\x28\x00"  # until_rematch = false
    if name == "FailNextCall":  # one that names no match would fail the test's own calls
        request += wire.request(name, match_id=table.id)
    if name == "Play":
        attach = wire.request(name, attach={"match_id": table.id, "token": table.tokens[0]})
        others = [request_bytes(rng, name, known) for _ in range(4)]
        request = iter([rng.choice([attach, attach, request]), *others])
    if name == "PlayMany":
        seat = {"attach": {"match_id": table.id, "token": table.tokens[0]}}
        attach = wire.request(name, requests=[seat])
        request = iter([rng.choice([attach, request]), request_bytes(rng, name, known)])
    reply = wire.raw(name, request)
    if name == "WatchFeed":  # it never ends by itself, so a refusal has a moment to come
        with suppress(grpc.FutureTimeoutError):
            reply.result(timeout=0.05)
        reply.cancel()
    elif METHODS[name].server_streaming:
        # A stream that is let in stays open for as long as its match goes on.
        reply.initial_metadata()
        wire.future("AbortMatch", match_id=table.id, creator_token=table.creator).exception()
        messages = list(reply)
        if name == "PlayMany":
            messages = [response for message in messages for response in message.responses]
            assert {m.failed.reason for m in messages if m.HasField("failed")} <= EXPECTED
        if name in ("Play", "PlayMany"):
            assert {m.refused.reason for m in messages if m.HasField("refused")} <= EXPECTED


@pytest.mark.parametrize("rounds", [8, pytest.param(60, marks=pytest.mark.slow)])
def test_no_malformed_request_crashes_the_server_or_is_an_internal_error(host, rounds):
    wire, rng, seen = Wire(host), random.Random(rounds), set()
    logged = len(host.log)
    for _ in range(rounds):
        for name in METHODS:
            clock = rng.choice([None, {"reserve_seconds": 600, "on_timeout": rng.randrange(3)}])
            table = wire.start(players=rng.choice([2, 3]), clock=clock, rules={"max_rounds": 2})
            over = Game(seed=1)
            over.playout(seed=1)
            known = {
                "match_id": [table.id],
                "token": table.tokens,
                "creator_token": [table.creator],
                "position": [wire.get(table).state.position, over.position()],
                "record": [wire.GetRecord(match_id=table.id).record + "1BF 2RF\nforfeit 1 x\n"],
                "bot": BOTS,
                "name": ["Ada"],
                "method": ["GetMatch"],
            }
            if name == "JoinMatch":
                known["match_id"] = [wire.CreateMatch(players=4).match.id]
            for _ in range(30 if name == "CreateMatch" else 4):
                try:
                    send(wire, rng, name, table, known)
                except grpc.RpcError as error:
                    assert reason_of(error) in EXPECTED, (name, error)
                    seen.add(reason_of(error))
    assert len(seen) > 10  # so the requests do get past the first checks
    assert '"level": "error"' not in host.log[logged:]


def test_every_reason_has_the_status_code_that_the_contract_gives_it():
    contract = (Path(__file__).parents[2] / "proto/azul/v1/errors.proto").read_text()
    promised = re.findall(r"// ([A-Z_]+): .*\n(?: *//.*\n)* +ERROR_REASON_(\w+)", contract)
    assert len(promised) == len(REASONS) - 1
    assert [(ApiError(reason, "").code.name, reason) for _, reason in promised] == promised


def test_the_contract_has_every_reason_that_the_rules_give():
    rulebook = (Path(__file__).parents[2] / "docs/playing/rules.md").read_text("utf-8")
    given = set(re.findall(r"^\| `([A-Z_]{5,})` \|", rulebook, re.MULTILINE))
    assert len(given) > 10 and given <= REASONS
