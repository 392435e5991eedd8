import json
import subprocess
import sys
from random import Random

import pytest
from google.protobuf import json_format

from azul import Answer, Game, Move, Rules
from azul.v1 import play_pb2
from azul.wire.json_lines import (
    READY_LINE,
    ProtocolError,
    answer_line,
    check_ready,
    parse_message,
    parse_reply,
    turn_line,
)
from azul.wire.moves import move_from_proto
from azul.wire.views import turn_bytes


@pytest.mark.parametrize(("seats", "rules"), [(2, "official"), (3, "house"), (4, "gray")])
def test_a_turn_is_canonical_json_with_its_default_values(seats, rules):
    game, rng, number = Game(seats, seed=3, rules=Rules.parse(rules)), Random(3), 0
    while not game.is_over:
        seconds = rng.choice([None, 0.1, 30, 1e-7])
        message = play_pb2.PlayResponse.FromString(turn_bytes(game, number, seconds))
        canonical = json_format.MessageToDict(message, always_print_fields_with_no_presence=True)
        assert json.loads(turn_line(game, number, seconds)) == canonical
        move = rng.choice(game.legal_moves())
        assert parse_message(turn_line(game, number, seconds)) == ("turn", (game, number, seconds))
        reply = answer_line(number, move)
        answer = json_format.Parse(reply, play_pb2.PlayRequest()).answer
        assert (answer.turn, move_from_proto(answer.move)) == (number, move)
        assert parse_reply(reply) == (move, number)
        game.play(move)
        number += 1


@pytest.mark.parametrize(
    "line",
    [
        '{"answer":{"move":{"take":{"factory":3,"color":"COLOR_RED","line":2}}}}',
        '{"answer":{"move":{"take":{"factory":"3","color":3,"line":2.0}}},"log":"hi"}',
        '{"Answer":{"Move":{"Take":{"Factory":3,"Center":false,"Color":"red","Line":2},"Place":null}}}',
        '{"take":{"factory":3,"color":"R","line":2}}',
        '{"answer":{"move":"3R2"}}',
        '{"answer":"3R2"}',
        '{"move":"3r2"}',
        '\ufeff"3R2"\r',
        " 3R2 ",
    ],
)
def test_a_move_may_be_written_in_many_ways(line):
    assert parse_reply(line.encode()) == (Move.parse("3R2"), None)


@pytest.mark.parametrize("line", [b'{"ready":{}}', b'{"ready": true}\r', b"READY"])
def test_ready_may_be_written_in_many_ways(line):
    assert parse_reply(line) is None


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("{", "whole JSON object"),
        ("{}", '{"ready":{}}'),
        ('{"a":' * 10_000, "whole JSON object"),
        ('{"take":{"color":"R","line":2}}', "`factory` must be"),
        ('{"take":{"factory":true,"color":"R","line":2}}', "`factory` must be"),
        ('{"take":{"factory":1,"center":true,"color":"R","line":2}}', "not both"),
        ('{"take":{"factory":1,"color":0,"line":2}}', "`color` must be"),
        ('{"place":{"line":NaN,"column":1}}', "`line` must be"),
        ('{"answer":{"turn":-1,"move":"3R2"}}', "`turn` must be"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_reply_is_explained(line, says):
    with pytest.raises(ProtocolError) as failure:
        parse_reply(line.encode())
    assert says in str(failure.value)


def test_no_line_breaks_the_parser():
    rng = Random(11)
    words = ["answer", "ready", "move", "take", "place", "turn", "factory", "center", "color"]
    words += ["line", "floor", "column", "3R2", "2@4", "RED", "٣", "²", "\ud800", "\x1b[2J", ""]
    leaves = [*words, None, True, 0, 1, 3, -1, 2.5, 10**30, float("inf"), float("nan"), []]
    valid = b'{"answer":{"turn":4,"move":{"take":{"factory":3,"color":"COLOR_RED","floor":true}}}}'

    def tree(depth):
        if not depth or rng.random() < 0.25:
            return rng.choice(leaves)
        return {rng.choice(words): tree(depth - 1) for _ in range(rng.randrange(5))}

    def mutated():
        at = rng.randrange(len(valid))
        patch = rng.choice([rng.randbytes(2), json.dumps(rng.choice(leaves)).encode(), b"9" * 5000])
        return valid[:at] + patch + valid[at + rng.randrange(6) :]

    kinds = set()
    for _ in range(3000):
        for line in (json.dumps(tree(4)).encode(), mutated(), rng.randbytes(rng.randrange(9))):
            try:
                kinds.add(type(parse_reply(line)))
            except ProtocolError as failure:
                kinds.add(ProtocolError)
                assert len(str(failure)) < 1500
                assert str(failure).isprintable()
    assert kinds == {tuple, type(None), ProtocolError}


def test_a_bots_process_loads_no_protobuf():
    program = "import sys, azul.players.seats.stdio; print('google.protobuf' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "False"


def test_a_value_and_a_note_are_canonical_json():
    answer = Answer("3R2", -1.5, 'a "note"\nin שתי lines')
    line = answer_line(4, answer)
    message = json_format.Parse(line, play_pb2.PlayRequest()).answer
    assert (message.value, message.note) == (answer.value, answer.note)
    assert parse_reply(line) == (answer, 4)


@pytest.mark.parametrize(
    ("fields", "value", "note"),
    [
        ('"value":"2.5"', 2.5, ""),
        ('"value":-nan,"note":7', None, "7"),
        ('"value": +Inf,"note":""', None, ""),
        ('"note":"","value":Infinity', None, ""),
        ('"value":1e999', None, ""),
        ('"value":[1],"note":"a\tb \\ud800"', None, "a\tb ?"),
        (f'"note":"{"x" * 5000}"', None, "x" * 1000),
    ],
    ids=range(7),
)
def test_an_odd_value_or_note_costs_no_game(fields, value, note):
    answer, _ = parse_reply(f'{{"answer":{{"move":"3R2",{fields}}}}}'.encode())
    assert (str(answer.move), answer.value, answer.note) == ("3R2", value, note)


@pytest.mark.parametrize(
    "line", [b"ready", b'{"ready":{}}', b'{"ready":{"understands":["layout"]}}', b'{"ready":1}']
)
def test_only_a_variant_needs_a_bot_to_say_that_it_understands(line):
    variant = Rules.parse("mosaic2 factories=special")
    check_ready(line, Rules.parse("house gray"))
    check_ready(READY_LINE, variant)
    with pytest.raises(ProtocolError, match="does not say that it can play"):
        check_ready(line, variant)
