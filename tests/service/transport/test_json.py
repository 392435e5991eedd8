"""The fast ways to and from JSON agree with protobuf's own, for every message of the API."""

import asyncio
import json
import random

import pytest
from google.protobuf import json_format
from google.protobuf.descriptor import FieldDescriptor as Field
from google.protobuf.message_factory import GetMessageClass

from azul.rules import ALL_MOVES
from azul.service.access.quotas import Rate
from azul.service.errors import ApiError
from azul.service.long_work import LongWork
from azul.service.transport.http import json_codec
from azul.service.transport.http.json_codec import JsonCodecs
from azul.service.transport.http.json_requests import parse_json, usual_answer
from azul.v1.play_pb2 import PlayRequest
from azul.wire.json_lines import move_json
from tests.service.support import METHODS
from tests.service.test_http import ok
from tests.service.transport.test_websocket import heard, opened

TEXTS = ["", "Ada", "אדה 🟦", '"seats":[]', ',"frames":[],', "\\", "\n\0\x7f\u2028", "x" * 200]
SCALARS = {
    Field.CPPTYPE_BOOL: [False, True],
    Field.CPPTYPE_DOUBLE: [0.0, 30.0, -0.1, 1e-9, 1e300, float("inf")],
    Field.CPPTYPE_INT32: [0, 1, -1, 300, 2**31 - 1],
    Field.CPPTYPE_INT64: [0, -1, 2**63 - 1],
    Field.CPPTYPE_STRING: TEXTS,
    Field.CPPTYPE_UINT32: [0, 2**32 - 1],
    Field.CPPTYPE_UINT64: [0, 7, 2**64 - 1],
}
ODD_VALUES = [
    *(None, True, 0, 1, -1, 7, 2.0, 2.5, 2**31, 2**64, 1e400, [], [None], [{}], [1], {}, {"a": 1}),
    *("", "1", " 1", "1.0", "1e1", "true", "NaN", "COLOR_RED", "red", "\ud800"),
]


@pytest.fixture(scope="module")
def codecs():
    return JsonCodecs(
        (each.containing_service.file for each in METHODS.values()), LongWork(Rate(0))
    )


def scalar(field, rng):
    if field.enum_type:
        return rng.choice(field.enum_type.values).number
    if field.type == Field.TYPE_BYTES:
        return rng.choice(TEXTS).encode()
    return rng.choice(SCALARS[field.cpp_type])


def filled(message, rng):
    if message.DESCRIPTOR.full_name == "google.protobuf.Timestamp":
        message.FromMicroseconds(rng.choice([0, 1_800_000_000_000_000, 1_800_000_000_120_000]))
        return message
    message.SetInParent()
    for field in message.DESCRIPTOR.fields:
        value = getattr(message, field.name)
        for _ in range(rng.randrange(3)):
            if field.message_type is None and field.is_repeated:
                value.append(scalar(field, rng))
            elif field.message_type is None:
                setattr(message, field.name, scalar(field, rng))
            elif field.message_type.GetOptions().map_entry:
                value[rng.choice(TEXTS)] = scalar(field.message_type.fields[1], rng)
            else:
                filled(value.add() if field.is_repeated else value, rng)
    return message


@pytest.mark.parametrize("name", METHODS)
def test_a_reply_has_the_json_that_protobuf_would_write(codecs, name, monkeypatch):
    rng, kind = random.Random(name), METHODS[name].output_type
    for _ in range(6):
        reply = filled(GetMessageClass(kind)(), rng)
        expected = json_format.MessageToDict(reply, always_print_fields_with_no_presence=True)
        data = reply.SerializeToString()
        for long_bytes in (0, len(data)):  # by its parts, and whole
            monkeypatch.setattr(json_codec, "_LONG_BYTES", long_bytes)
            text = asyncio.run(codecs[kind].encode(data, ""))
            assert json.loads(text, object_pairs_hook=without_repeats) == expected


def without_repeats(members):
    assert len(dict(members)) == len(members)
    return dict(members)


def outcome(read, *arguments):
    try:
        return read(*arguments).SerializeToString(deterministic=True)
    except ApiError as error:
        return error.message


@pytest.mark.filterwarnings("ignore:Bool value")
@pytest.mark.parametrize("name", METHODS)
def test_a_short_request_is_read_or_refused_just_as_a_long_one(codecs, name):
    kind = METHODS[name].input_type
    bodies = [b"", b"null", b"[]", b"\xef\xbb\xbf{}", b"{} {}", b'{"unknown": null}']
    for field in kind.fields:
        bodies += [json.dumps({field.json_name: value}).encode() for value in ODD_VALUES]
    rng = random.Random(name)
    for by_proto_name in (False, True) * 3:
        request = filled(GetMessageClass(kind)(), rng)
        text = json_format.MessageToJson(request, preserving_proto_field_name=by_proto_name)
        bodies.append(json.dumps(json.loads(text)).encode())
    strict = {body: outcome(parse_json, GetMessageClass(kind), body) for body in bodies}
    with asyncio.Runner() as runner:
        read = {body: outcome(runner.run, codecs[kind].decode(body, "")) for body in bodies}
    assert read == strict


@pytest.mark.parametrize(
    ("move", "read"),
    [
        ({"take": {"factory": 1, "center": False}}, {"take": {"factory": 1}}),
        ({"take": {"center": True, "factory": 0}}, {"take": {"center": True}}),
        ({"take": {"floor": False, "line": 2}}, {"take": {"line": 2}}),
        ({"take": {"line": 2}, "place": {"line": 0, "column": 0}}, {"take": {"line": 2}}),
        ({"take": {"color": "COLOR_UNSPECIFIED"}, "place": {"line": 1}}, {"place": {"line": 1}}),
        ({"take": {"factory": 1, "center": True}}, None),
    ],
)
def test_of_a_oneof_the_member_that_is_not_blank_counts(codecs, move, read):
    reading = codecs[METHODS["SubmitMove"].input_type].decode(
        json.dumps({"move": move}).encode(), ""
    )
    if read is None:
        with pytest.raises(ApiError, match="multiple"):
            asyncio.run(reading)
    else:
        assert json_format.MessageToDict(asyncio.run(reading).move) == read


@pytest.mark.slow
@pytest.mark.parametrize("rules", ["house wall=gray", "wall=mosaic1 factories=special"])
def test_a_turn_and_a_match_that_are_written_from_their_game_have_the_same_json(
    azul_server, azul_client, rules
):
    def as_json(message):
        return json_format.MessageToDict(message, always_print_fields_with_no_presence=True)

    tricky = '"legalMoves":[] "legalNotations":[]'
    made = azul_client.create_match(names=[tricky], bots=[None, "random"], rules=rules, seed=1)
    seat, rng = {"matchId": made.id, "token": made.tokens[0]}, random.Random(rules)
    with opened(azul_server, "Play", {"attach": seat}) as playing:
        assert "start" in heard(playing)
        match = ok(azul_server, "GetMatch", **seat)["match"]
        while turn := heard(playing).get("turn"):
            assert match == as_json(azul_client.get_match(made.id))
            facts = {"number": match["turn"], "seat": 0, "matchId": made.id}
            assert turn == facts | {key: match[key] for key in ("state", "legalMoves")}
            move = {"turn": match["turn"], "notation": rng.choice(match["legalNotations"])}
            match = ok(azul_server, "SubmitMove", **seat, **move, waitSeconds=60)["match"]
    assert match["result"] == as_json(azul_client.get_match(made.id).result)


@pytest.mark.parametrize("turn", ["0", "123456789"])
def test_a_usual_answer_is_read_or_refused_just_as_any_other(turn):
    moves = [move_json(move).decode() for move in ALL_MOVES]
    moves += ['{"take": {"factory": 1, "center": true}}', '{"steal": {"line": 1}}']
    moves += ['{"take": {"color": "red"}}', '{"take": {"factory": 2, "center": false}}']
    for move in moves:
        text = f'{{"answer": {{"turn": {turn}, "move": {move}}}}}'
        assert outcome(usual_answer, text) == outcome(parse_json, PlayRequest, text.encode())
    assert usual_answer('{"answer": {"turn": 1, "notation": "1R2"}}') is None
