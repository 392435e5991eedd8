import itertools
import pickle
import subprocess
import sys

import grpc
import pytest

import azul
from azul.rules import MOVE_COUNT
from azul.wire.moves import move_to_proto
from azul.wire.settings import rules_from_proto
from azul_client import Client, IllegalMoveError, InvalidRequestError, Move, format_move, parse_move
from azul_client._values import rules_message


def loaded_by(module):
    code = f"import sys, {module}; print(*sys.modules)"
    return set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_the_client_loads_no_engine():
    ours = {name for name in loaded_by("azul_client") if name.startswith(("azul.", "azul_bots"))}
    assert ours and all(name.startswith(("azul.v1", "azul._version")) for name in ours)


def test_the_pytest_plugin_loads_nothing_heavy():
    assert not loaded_by("azul.testing._plugin") & {"grpc", "google.protobuf", "azul.rules"}


def test_notation_agrees_with_the_engine_on_every_move():
    for move in map(azul.Move.from_index, range(MOVE_COUNT)):
        assert parse_move(move) == parse_move(f" {move} ".lower()) == move_to_proto(move)
        assert format_move(move_to_proto(move)) == str(move)


@pytest.mark.parametrize("move", ["", "0R2", "3X2", "3R6", "3R22", "6@1", None, 3])
def test_text_that_is_no_move_is_malformed(move):
    with pytest.raises(IllegalMoveError, match="MALFORMED_MOVE"):
        parse_move(move)


def test_an_incomplete_move_has_no_notation():
    with pytest.raises(IllegalMoveError):
        format_move(Move())


def test_rules_agree_with_the_engine_on_every_option():
    choices = [
        ("lid", "bag"),
        ("keep", "return"),
        ("free", "forced"),
        ("colored", "gray"),
        (3, 100),
    ]
    for options in itertools.product(*choices):
        assert rules_from_proto(rules_message(azul.Rules(*options))) == azul.Rules(*options)
    for text in ("HOUSE, Wall = Grey", "gray", "max-rounds=7\tofficial", "house wall=coloured"):
        assert rules_from_proto(rules_message(text)) == azul.Rules.parse(text)


@pytest.mark.parametrize("text", ["hose", "wall=pink", "roof=on", "max_rounds=0", "house official"])
def test_unknown_rules_are_refused(azul_client, text):
    with pytest.raises(InvalidRequestError):
        azul_client.create_match(rules=text)


@pytest.mark.parametrize("address", ["localhost", "http://127.0.0.1:1", "127.0.0.1:99999", "unix:"])
def test_a_malformed_address_is_refused_at_once(address):
    with pytest.raises(InvalidRequestError, match="HOST:PORT"):
        Client(address)


def test_a_certificate_that_is_missing_or_is_none_is_named(tmp_path):
    with pytest.raises(InvalidRequestError, match=r"cannot read .*ca\.pem"):
        Client(tls=tmp_path / "ca.pem")
    (tmp_path / "ca.pem").write_text("hello")
    with pytest.raises(InvalidRequestError, match="no certificate"):
        Client(tls=tmp_path / "ca.pem")


def test_an_error_survives_pickling():
    error = pickle.loads(
        pickle.dumps(IllegalMoveError("LINE_FULL", "full", grpc.StatusCode.ABORTED))
    )
    assert (type(error), error.reason, str(error)) == (
        IllegalMoveError,
        "LINE_FULL",
        "full (LINE_FULL)",
    )
