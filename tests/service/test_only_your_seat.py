import json
import shutil
import sqlite3
import ssl
import stat
import subprocess
from contextlib import closing
from http.client import HTTPSConnection

import grpc
import pytest
from google.protobuf.json_format import MessageToJson
from grpc_health.v1 import health_pb2, health_pb2_grpc

from azul.rules import Game, secret_hash
from azul.testing import ServerProcess
from tests.service.support import METHODS, Wire, log_of, refused

PLAY_KEY, ADMIN_KEY = "the-play-key", "the-admin-key"


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return tmp_path_factory.mktemp("keyed") / "data"


@pytest.fixture(scope="module")
def keyed(data):
    env = {"AZUL_API_KEY": PLAY_KEY, "AZUL_ADMIN_KEY": ADMIN_KEY}
    with ServerProcess(data=data, test_mode=False, env=env) as server:
        yield server


def call_empty(wire, name):
    reply = wire.raw(name, b"")
    return next(reply) if METHODS[name].server_streaming else reply


@pytest.mark.parametrize("key", [None, "wrong", PLAY_KEY[:-1], PLAY_KEY + "x"])
def test_a_call_with_no_token_needs_the_key_but_a_health_check_does_not(keyed, key):
    wire = Wire(keyed, key)
    for name in METHODS.keys() - {"Play", "PlayMany", "GetInfo"}:  # which open with no key
        with refused("API_KEY_REQUIRED"):
            call_empty(wire, name)
    health = health_pb2_grpc.HealthStub(wire.channel).Check(health_pb2.HealthCheckRequest())
    assert health.status == health.SERVING


def test_an_ordinary_server_refuses_every_testing_call(keyed):
    for name, method in METHODS.items():
        if method.containing_service.name == "TestingService":
            with refused("TEST_MODE_OFF"):
                call_empty(Wire(keyed, ADMIN_KEY), name)


def test_aborting_or_deleting_takes_the_creators_token_or_the_admin_key(keyed):
    player, admin = Wire(keyed, PLAY_KEY), Wire(keyed, ADMIN_KEY)
    table, other = player.start(), player.start()
    for call in (player.AbortMatch, player.DeleteMatch):
        for token in ("", table.tokens[0], other.creator, PLAY_KEY):
            with refused("WRONG_TOKEN"):
                call(match_id=table.id, creator_token=token)
    for call in (admin.AbortMatch, admin.AbortMatch, admin.DeleteMatch):
        call(match_id=table.id)
    player.DeleteMatch(match_id=other.id, creator_token=other.creator)
    assert not {table.id, other.id} & {match.id for match in player.ListMatches().matches}


def test_a_seat_is_played_only_with_its_own_token(keyed):
    wire = Wire(keyed, ADMIN_KEY)
    table, other = wire.start(), wire.start()
    submit = wire.next_move(table)
    for token in ("", table.creator, other.tokens[0], ADMIN_KEY):
        with refused("WRONG_TOKEN"):
            wire.SubmitMove(**submit | {"token": token})
        with refused("WRONG_TOKEN"):
            wire.Resign(match_id=table.id, token=token)
        with refused("WRONG_TOKEN"):
            wire.attach(table._replace(tokens=[token]), 0).hear("start")
    with refused("NOT_YOUR_TURN"):
        wire.SubmitMove(**submit | {"token": table.tokens[1]})


def test_a_private_match_is_unlisted_and_takes_an_invitation_for_each_seat(keyed):
    wire = Wire(keyed, PLAY_KEY)
    created = wire.CreateMatch(private=True)
    match_id, invitations = created.match.id, created.invitations
    assert match_id not in {match.id for match in wire.ListMatches().matches}
    for invitation, seat in (("", None), (created.creator_token, None), (invitations[0], 1)):
        with refused("INVITATION_REQUIRED"):
            wire.JoinMatch(match_id=match_id, name="Eve", invitation=invitation, seat=seat)
    joined = wire.JoinMatch(match_id=match_id, name="Ada", invitation=invitations[1])
    assert joined.seat == 1
    with refused("SEAT_TAKEN"):
        wire.JoinMatch(match_id=match_id, name="Eve", invitation=invitations[1])
    for read in (wire.GetMatch, wire.GetRecord, wire.PollEvents, wire.Replay, wire.PreviewMove):
        with refused("WRONG_TOKEN"):
            read(match_id=match_id)
    with refused("WRONG_TOKEN"):
        next(wire.WatchMatch(match_id=match_id))
    for token in (joined.token, invitations[0], created.creator_token):
        assert wire.GetMatch(match_id=match_id, token=token).match.private
    assert Wire(keyed, ADMIN_KEY).GetMatch(match_id=match_id).match.private


def test_no_token_or_key_reaches_the_disk_or_the_log_and_only_the_owner_reads_the_data(keyed, data):
    wire = Wire(keyed, PLAY_KEY)
    created = wire.CreateMatch(private=True, request_id="1", creator_token="my-creator-token")
    table = wire.start(private=True)
    wire.SubmitMove(**wire.next_move(table, request_id="1"))
    with refused("MATCH_NOT_FOUND"):
        wire.GetMatch(match_id=table.tokens[0])
    kept = b"".join(path.read_bytes() for path in data.iterdir()) + keyed.log.encode()
    assert table.id.encode() in kept
    tokens = [created.creator_token, *created.invitations, table.creator, *table.tokens]
    assert [text for text in (*tokens, PLAY_KEY, ADMIN_KEY) if text.encode() in kept] == []
    assert {stat.S_IMODE(path.stat().st_mode) & 0o077 for path in (data, *data.iterdir())} == {0}


def test_an_internal_error_reaches_the_log_and_spares_other_matches(start_azul_server, tmp_path):
    server = start_azul_server(data=tmp_path)
    damaged, sound = Wire(server).start(clock={"move_seconds": 600}), Wire(server).start()
    server.stop()
    with closing(sqlite3.connect(tmp_path / "azul.sqlite3")) as database, database:
        database.execute("DELETE FROM events WHERE match = 1 AND number = 2")
    server.start()
    wire = Wire(server)
    with pytest.raises(grpc.RpcError) as caught:
        wire.get(damaged)
    assert caught.value.details() == "the server has a fault; its log has the details"
    wire.move(sound)
    assert [match.id for match in wire.ListMatches().matches] == [sound.id, damaged.id]
    server.stop()
    assert any("event 2 is missing" in line.get("traceback", "") for line in log_of(server))


def everything_told(wire, table, streams):
    """All that anyone can read of a match now, as text, without what names or times it."""
    read = {"match_id": table.id}
    match = wire.get(table)
    told = [match, wire.GetRecord(**read), wire.Replay(**read), streams.pop(0)]
    told += [wire.PollEvents(**read, with_state=True)]
    told += [m for m in wire.ListMatches(page_size=200).matches if m.id == table.id]
    told += [wire.PreviewMove(**read, move=move) for move in match.legal_moves]
    blanked = {"id", "matchId", "time", "createTime", "seconds", "secretHash", "rngSeed"}
    return [
        json.loads(
            MessageToJson(message),
            object_hook=lambda fields: {k: v for k, v in fields.items() if k not in blanked},
        )
        for message in told
    ]


def test_nothing_that_a_player_receives_depends_on_a_deal_to_come(wire):
    """Two matches have one first deal but different secrets, so they must read exactly alike."""
    game = Game(seed=1)
    while not game.preview(move := game.legal_moves()[0]).scoring:  # up to the round's last move
        game.play(move)
    tables = [wire.start(position=game.position()) for _ in range(2)]
    told = []
    for table in tables:
        stream = wire.attach(table, game.to_move)
        start = stream.hear("start")
        told.append([start.players, *everything_told(wire, table, [stream.hear("turn")])])
        stream.call.cancel()
    assert told[0] == told[1]

    deals = []
    for table in tables:
        promised = wire.get(table).secret_hash
        wire.move(table)
        deals.append(wire.get(table).state.factories)
        wire.Resign(match_id=table.id, token=table.tokens[0])
        secret = bytes.fromhex(wire.get(table).secret)
        assert secret_hash(secret).hex() == promised
        assert wire.events(table)[-1].ended.secret == secret.hex()
    assert deals[0] != deals[1]


def test_a_record_of_a_new_game_holds_its_secret_only_once_it_is_over(wire):
    table = wire.start()
    wire.move(table, 3)
    during = wire.GetRecord(match_id=table.id).record
    wire.Resign(match_id=table.id, token=table.tokens[0])
    secret = wire.get(table).secret
    assert secret not in during and secret in wire.GetRecord(match_id=table.id).record


@pytest.mark.skipif(not shutil.which("openssl"), reason="it needs openssl")
def test_with_tls_only_a_client_that_speaks_it_gets_in(start_azul_server, run_azul, tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=azul"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", cert, "-keyout", key]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    server = start_azul_server("--tls-cert", cert, "--tls-key", key, http=True)
    wire = Wire(server, credentials=grpc.ssl_channel_credentials(cert.read_bytes()))
    assert wire.move(wire.start())
    with refused("UNAVAILABLE"):
        Wire(server).ListMatches()
    trust = ssl.create_default_context(cafile=cert)
    with closing(HTTPSConnection(server.http_address, context=trust)) as https:
        https.request("GET", "/")
        assert https.getresponse().status == 200
    assert "andshake" not in server.log  # gRPC's own chatter, which is not JSON
    swapped = run_azul("serve", "--memory", "--port", 0, "--tls-cert", key, "--tls-key", cert)
    assert swapped.returncode == 1 and "not a PEM certificate" in swapped.stderr
