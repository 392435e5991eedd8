"""Every call, tried with every kind of credential on a private match of a server with keys."""

import secrets
from types import SimpleNamespace

import grpc
import pytest

from azul import Game
from azul.testing import ServerProcess
from tests.service.support import METHODS, PlayStream, Wire, reason_of

API_KEY, ADMIN_KEY = "k" * 20, "a" * 20
POSITION = Game(seed=1).position()
FIRST_MOVE = str(Game(seed=1).legal_moves()[0])
KEY, TOKEN, ADMIN, INVITE = (
    "API_KEY_REQUIRED",
    "WRONG_TOKEN",
    "ADMIN_KEY_REQUIRED",
    "INVITATION_REQUIRED",
)

# Each credential's key, and which of the match's secrets it puts in every field for a token.
CREDENTIALS = {
    "nothing": (None, "none"),
    "wrong key": ("w" * 20, "none"),
    "api key": (API_KEY, "none"),
    "admin key": (ADMIN_KEY, "none"),
    "seat alone": (None, "seat"),
    "seat": (API_KEY, "seat"),
    "former seat alone": (None, "former"),
    "former seat": (API_KEY, "former"),
    "other match's seat alone": (None, "foreign"),
    "other match's seat": (API_KEY, "foreign"),
    "creator alone": (None, "creator"),
    "creator": (API_KEY, "creator"),
    "invitation alone": (None, "invitation"),
    "invitation": (API_KEY, "invitation"),
    "watcher alone": (None, "watcher"),
    "watcher": (API_KEY, "watcher"),
    "other match's watcher alone": (None, "foreign_watcher"),
    "other match's watcher": (API_KEY, "foreign_watcher"),
    "revoked alone": (None, "revoked"),
    "revoked": (API_KEY, "revoked"),
}
WITH_A_KEY = {name for name, (key, _) in CREDENTIALS.items() if key in (API_KEY, ADMIN_KEY)}

WATCHERS = {"watcher", "watcher alone"}
KNOWN_ALONE = {"former seat alone", "revoked alone", "watcher alone"}

# Who may make a call, and what the others who have a key are told.
ANY_KEY = (WITH_A_KEY, None)
READERS = ({"admin key", "seat alone", "seat", "creator", "invitation", *WATCHERS}, TOKEN)
THE_SEAT = ({"seat alone", "seat"}, TOKEN)
MANAGERS = ({"admin key", "creator"}, TOKEN)
THE_ADMIN = ({"admin key"}, ADMIN)

# Each call's rule, the stage that its match must be at, and its request's other fields.
CALLS = {
    "CreateMatch": (ANY_KEY, None, {}),
    "ListMatches": (ANY_KEY, None, {}),
    "ListMatches by player": (THE_ADMIN, None, {"player_id": "u1"}),
    "Evaluate": (ANY_KEY, None, {"position": POSITION}),
    "Render": (ANY_KEY, None, {"position": POSITION}),
    "Replay a record": (ANY_KEY, "running", {"record": "player: A\nplayer: B\n"}),
    "GetPuzzle": (ANY_KEY, None, {"number": 1}),
    "ListBots": (ANY_KEY, None, {}),
    "ReadRecords": (ANY_KEY, None, {"data": b"player: A\nplayer: B\n"}),
    "ReviewMove": (ANY_KEY, None, {"position": POSITION, "notation": FIRST_MOVE, "nodes": 1}),
    "Analyze": (ANY_KEY, None, {"position": POSITION, "nodes": 1}),
    "JoinMatch": (({"invitation"}, INVITE), "waiting", {"name": "Bo", "token": ""}),
    "GetMatch": (READERS, "running", {}),
    "PreviewMove": (READERS, "running", {"notation": "1B2"}),
    "WatchMatch": (READERS, "running", {}),
    "PollEvents": (READERS, "running", {}),
    "GetRecord": (READERS, "running", {}),
    "Replay": (READERS, "running", {}),
    "SubmitMove": (THE_SEAT, "running", {"notation": "1B2"}),
    "Play": (THE_SEAT, "running", {}),
    "PlayMany": (THE_SEAT, "running", {}),
    "Resign": (THE_SEAT, "running", {}),
    "LeaveMatch": (THE_SEAT, "waiting", {}),
    "Rematch": (THE_SEAT, "over", {}),
    "Offer": (THE_SEAT, "running", {"kind": "OFFER_KIND_DRAW"}),
    "Offer a rematch": (THE_SEAT, "over", {"kind": "OFFER_KIND_REMATCH"}),
    "Analyze for a hint": (THE_SEAT, "running", {"nodes": 1}),
    "AddTime": (MANAGERS, "running", {"seconds": 1}),
    "EndMatch": (MANAGERS, "running", {"winners": [0]}),
    "CreateWatchToken": (MANAGERS, "running", {}),
    "RevokePlayer": (THE_ADMIN, None, {"player_id": "u1"}),
    "AbortMatch": (MANAGERS, "running", {}),
    "DeleteMatch": (MANAGERS, "running", {}),
    "TakeBack": (MANAGERS, "moved", {"moves": 1}),
    "ReassignSeat": (MANAGERS, "running", {"open": True}),
    "PauseMatch": (MANAGERS, "running", {}),
    "ResumeMatch": (MANAGERS, "running", {}),
    "ErasePlayer": (MANAGERS, "running", {"seat": 0}),
    "ErasePlayer everywhere": (THE_ADMIN, None, {"player_id": "u1"}),
    "PollFeed": (THE_ADMIN, None, {"wait_seconds": 0}),
    "WatchFeed": (THE_ADMIN, None, {}),
    "GetInfo": ((set(CREDENTIALS), None), None, {}),
    "ListCalls": (ANY_KEY, None, {}),
    "CheckTestMode": (ANY_KEY, None, {}),
    "ListNamedEndings": (ANY_KEY, None, {}),
    "ScriptDeals": (ANY_KEY, "running", {}),
    "StopClock": (ANY_KEY, "running", {}),
    "AdvanceClock": (ANY_KEY, "running", {}),
    "DropStreams": (ANY_KEY, "running", {}),
    "FailNextCall": (ANY_KEY, "running", {"method": "Resign", "creator_token": None}),
}


@pytest.fixture(scope="module")
def wires():
    with ServerProcess("--api-key", API_KEY, "--admin-key", ADMIN_KEY, "--workers", 1) as server:
        yield {key: Wire(server, key) for key, _ in CREDENTIALS.values()}


@pytest.fixture(scope="module")
def foreign(wires):
    table = wires[API_KEY].start()
    watcher = wires[API_KEY].CreateWatchToken(match_id=table.id, creator_token=table.creator).token
    return {"foreign": table.tokens[0], "foreign_watcher": watcher}


def private_match(wires, stage, foreign):
    """Seat 0 has had three tokens, and seat 1 has the invitation."""
    wire = wires[API_KEY]
    table = SimpleNamespace(none="", **foreign)
    table.revoked, table.former, table.seat = (secrets.token_hex(8) for _ in range(3))
    first = {"name": "Ada", "token": table.revoked, "player_id": table.revoked}
    terms = {"clock": {"move_seconds": 600}, "policy": {"hints": True}}
    created = wire.CreateMatch(private=True, seed=7, seats=[first], **terms)
    table.id, table.creator = created.match.id, created.creator_token
    table.invitation, own = created.invitations[1], {"creator_token": table.creator}
    table.watcher = wire.CreateWatchToken(match_id=table.id, **own).token
    wires[ADMIN_KEY].RevokePlayer(player_id=table.revoked)
    for token in (table.former, table.seat):
        wire.ReassignSeat(match_id=table.id, token=token, player_id="", **own)
    if stage != "waiting":
        wire.JoinMatch(match_id=table.id, name="Bo", invitation=table.invitation)
    if stage == "moved":
        wire.SubmitMove(match_id=table.id, token=table.seat, notation="1B2")
    if stage == "over":
        wire.Resign(match_id=table.id, token=table.seat)
    return table


def outcome(wire, method, fields):
    try:
        if method == "PlayMany":
            request = wire.request(method, requests=[{"attach": fields}])
            reply = wire.raw(method, iter([request]))
            reason = next(reply).responses[0].failed.reason
            reply.cancel()
            return reason or None
        if method == "Play":
            stream = PlayStream(wire)
            stream.send(attach=fields)
            reply = stream.call
        else:
            reply = getattr(wire, method)(**fields)
        if METHODS[method].server_streaming:
            next(reply)
            reply.cancel()
    except grpc.RpcError as error:
        return reason_of(error)
    return None


def test_the_table_has_every_call():
    assert {call.split()[0] for call in CALLS} == METHODS.keys()


@pytest.mark.parametrize("call", CALLS)
def test_a_call_lets_in_just_those_whom_it_is_for(call, wires, foreign):
    method = call.split()[0]
    (allowed, refusal), stage, more = CALLS[call]
    names = METHODS[method].input_type.fields_by_name
    if METHODS[method].client_streaming:
        names = {"match_id", "token"}
    table = private_match(wires, stage, foreign)
    expected, actual = {}, {}
    for credential, (key, secret) in CREDENTIALS.items():
        given = dict.fromkeys(("token", "creator_token", "invitation"), getattr(table, secret))
        given["match_id"] = None if "record" in more else table.id
        if method == "ReassignSeat":
            del given["token"]
        fields = {name: value for name, value in given.items() if stage and name in names}
        actual[credential] = outcome(wires[key], method, fields | more)
        if credential in allowed:
            expected[credential] = None
            if stage and (allowed, refusal) not in (READERS, ANY_KEY):
                table = private_match(wires, stage, foreign)
        elif credential in KNOWN_ALONE and "seat alone" in allowed:
            expected[credential] = TOKEN  # so that its holder learns that it holds no seat
        else:
            expected[credential] = refusal if credential in WITH_A_KEY else KEY
    assert actual == expected
