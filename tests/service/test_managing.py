"""What the conformance scenarios can't show of managing a match: races, restarts and the disk."""

import json
import shutil
import sqlite3
import time
from contextlib import closing
from urllib.request import ProxyHandler, Request, build_opener

import grpc
import pytest

from azul.v1 import match_pb2
from tests.service.support import Wire, reason_of, refused, until

DEAL = "BBYR KKWW RRRB YYWK BRKW"
ADMIN_KEY = "a" * 20


def own(table, **more):
    return {"match_id": table.id, "creator_token": table.creator, **more}


def test_racing_repeats_of_a_take_back_undo_once(wire):
    table = wire.start()
    wire.move(table, 4)
    calls = [wire.future("TakeBack", **own(table, moves=1, request_id="undo")) for _ in range(8)]
    assert {call.result().event.number for call in calls} == {9}
    assert wire.get(table).moves == 3


def test_a_move_that_races_a_reassignment_is_never_played_after_it(wire):
    for _ in range(10):
        table = wire.start()
        move = wire.next_move(table)
        reassigning = wire.future("ReassignSeat", **own(table, token="n" * 16))
        try:
            played = wire.future("SubmitMove", **move).result().event.number
        except grpc.RpcError as error:
            assert reason_of(error) == "WRONG_TOKEN"
        else:
            assert played < reassigning.result().event.number


def test_all_who_ask_at_once_get_one_rematch_and_its_bot_plays(wire):
    table = wire.start(seats=[{}, {"bot": "random"}, {}], private=True, seed=7)
    wire.AbortMatch(**own(table))
    tokens = [table.tokens[0], table.tokens[2]] * 3
    calls = [wire.future("Rematch", match_id=table.id, token=token) for token in tokens]
    (new_id,) = {call.result().match.id for call in calls}
    again = table._replace(id=new_id)
    until(lambda: wire.get(again).moves)  # seat 1 starts this time
    match = wire.get(again)
    assert (match.private, match.seed_chosen, match.to_move) == (True, False, 2)
    assert match.secret_hash != wire.get(table).secret_hash
    assert [event.WhichOneof("kind") for event in wire.events(table)[-2:]] == ["ended", "rematched"]


@pytest.mark.parametrize("field", ["invitation", "token"])
def test_an_old_token_also_claims_its_seat_by_joining(wire, field):
    table = wire.start()
    wire.Resign(match_id=table.id, token=table.tokens[0])
    new = wire.Rematch(match_id=table.id, token=table.tokens[0]).match
    assert wire.JoinMatch(match_id=new.id, name="Bo", **{field: table.tokens[1]}).seat == 1


def test_a_seat_that_goes_from_one_bot_to_another_is_played_by_the_new_one(wire):
    def last_answer(*bots):
        table = wire.start(seats=[{}, {"bot": bots[0]}], seed=7)
        for bot in bots:
            wire.ReassignSeat(**own(table, seat=1, bot=bot))
            if wire.get(table).moves:
                wire.TakeBack(**own(table, moves=2))
            turn = wire.get(table).turn
            wire.SubmitMove(match_id=table.id, token=table.tokens[0], turn=turn, notation="1B2")
            until(lambda: wire.get(table).moves == 2)
        return wire.events(table)[-1].moved.notation

    assert last_answer("random", "greedy") == last_answer("greedy") != last_answer("random")


def test_a_deadline_waits_through_a_pause_and_then_fires(wire):
    created = wire.CreateMatch(clock={"move_seconds": 1000})
    mine = {"match_id": created.match.id, "creator_token": created.creator_token}
    for name in ("Ada", "Bo"):
        wire.JoinMatch(match_id=created.match.id, name=name)
    wire.PauseMatch(**mine)
    left = wire.GetMatch(match_id=created.match.id).match.seconds_left
    time.sleep(0.05)
    assert wire.GetMatch(match_id=created.match.id).match.seconds_left == left < 1000
    wire.ResumeMatch(**mine)
    wire.AdvanceClock(match_id=created.match.id, seconds=left - 0.3)
    *_, last = wire.WatchMatch(match_id=created.match.id)
    assert last.event.ended.result.forfeits[0].reason == match_pb2.FORFEIT_REASON_TIMEOUT


def test_a_managed_match_and_its_request_ids_outlive_a_kill(start_azul_server, tmp_path):
    server = start_azul_server(data=tmp_path)
    wire = Wire(server)
    second = "BBBB YYYY RRRR KKKK WWWW"
    table = wire.start(deals=[DEAL.lower(), second], labels={"a": "b"}, expire_seconds=0)
    undone = wire.next_move(table, request_id="move")
    wire.SubmitMove(**undone)
    changes = {
        "TakeBack": own(table, moves=1, request_id="1"),
        "ReassignSeat": own(table, token="n" * 16, player_id="u1", request_id="2"),
        "PauseMatch": own(table, request_id="3"),
    }
    answers = [getattr(wire, call)(**fields) for call, fields in changes.items()]
    before = wire.get(table)
    server.restart()
    wire = Wire(server)
    assert [getattr(wire, call)(**fields) for call, fields in changes.items()] == answers
    assert wire.get(table) == before
    with refused("WRONG_TOKEN"):
        wire.SubmitMove(**undone)
    wire.ResumeMatch(**own(table))
    table.tokens[0] = "n" * 16
    while (match := wire.get(table)).state.round == 1:
        wire.move(table)
    assert second.replace(" ", "/") in match.state.position


def test_an_erased_name_and_id_leave_the_disk_and_the_feed(start_azul_server, tmp_path):
    server = start_azul_server("--admin-key", ADMIN_KEY, data=tmp_path)
    wire = Wire(server, ADMIN_KEY)
    name, player_id = "Ada Unusual", "unusual-id-4711"
    tables = [wire.start(seats=[{"player_id": player_id}]) for _ in range(3)]
    for table in tables:
        wire.ReassignSeat(**own(table, token="n" * 16, name=name))
    wire.AbortMatch(**own(tables[0]))
    wire.ReassignSeat(**own(tables[1], bot="random", player_id=""))

    def traces():
        stored = b"".join(path.read_bytes() for path in tmp_path.iterdir() if path.is_file())
        served = str([wire.PollFeed(wait_seconds=0), wire.ListMatches(), *map(wire.events, tables)])
        return [text.encode() in stored or text in served for text in (name, player_id)]

    assert traces() == [True, True]
    assert wire.ErasePlayer(player_id=player_id).matches == 3
    assert traces() == [False, False]
    assert name not in server.log and player_id not in server.log
    assert [seat.name for seat in wire.get(tables[2]).seats] == ["Anonymous", "P1"]


def test_a_name_that_stayed_with_its_seat_is_erased_from_the_rematch_too(start_azul_server):
    wire = Wire(start_azul_server("--admin-key", ADMIN_KEY), ADMIN_KEY)
    table = wire.start(seats=[{"player_id": "gone"}])
    wire.ReassignSeat(**own(table, player_id="", token="h" * 16))
    wire.AbortMatch(**own(table))
    for token in table.tokens[1], "h" * 16:
        rematch = wire.Rematch(match_id=table.id, token=token).match
    assert [seat.name for seat in rematch.seats] == ["P0", "P1"]
    assert wire.ErasePlayer(player_id="gone").matches == 2
    seats = wire.GetMatch(match_id=rematch.id).match.seats
    assert [seat.name for seat in seats] == ["Anonymous", "P1"]


def damage_match(server, data, key):
    server.stop()
    with closing(sqlite3.connect(data / "azul.sqlite3")) as database, database:
        database.execute("UPDATE events SET event = x'ff' WHERE match = ?", [key])
    server.start()


def test_a_damaged_match_keeps_no_name_in_the_others(start_azul_server, tmp_path):
    server = start_azul_server("--admin-key", ADMIN_KEY, data=tmp_path)
    older, _ = (Wire(server).start(seats=[{"player_id": "gone"}]) for _ in range(2))
    damage_match(server, tmp_path, key=2)
    wire = Wire(server, ADMIN_KEY)
    with refused("INTERNAL_ERROR"):
        wire.ErasePlayer(player_id="gone")
    assert wire.get(older).seats[0].name == "Anonymous"


def test_the_admin_can_delete_a_damaged_match_and_so_free_its_place(start_azul_server, tmp_path):
    server = start_azul_server("--admin-key", ADMIN_KEY, "--max-matches", "1", data=tmp_path)
    table = Wire(server).start()
    damage_match(server, tmp_path, key=1)
    stranger, admin = Wire(server), Wire(server, ADMIN_KEY)
    with refused("INTERNAL_ERROR"):
        stranger.DeleteMatch(match_id=table.id)
    with refused("TOO_MANY_MATCHES"):
        stranger.start()
    admin.DeleteMatch(match_id=table.id)
    with refused("MATCH_NOT_FOUND"):
        admin.get(table)
    stranger.start()


def test_a_cursor_that_a_restore_has_lost_is_refused(start_azul_server, tmp_path):
    data, backup = tmp_path / "data", tmp_path / "backup"
    server = start_azul_server("--admin-key", ADMIN_KEY, data=data)

    def cursor_after(moves):
        wire = Wire(server, ADMIN_KEY)
        for table in tables if moves else ():
            wire.move(table, moves)
        return wire.PollFeed(wait_seconds=0).entries[-1].cursor

    tables = [Wire(server).start() for _ in range(2)]
    kept = cursor_after(0)
    server.stop()
    shutil.copytree(data, backup)
    server.start()
    lost = cursor_after(1)
    server.stop()
    shutil.copytree(backup, data, dirs_exist_ok=True)
    server.start()
    cursor_after(3)
    wire = Wire(server, ADMIN_KEY)
    assert len(wire.PollFeed(after=kept, wait_seconds=0).entries) == 6
    with refused("INVALID_CURSOR", "restored"):
        wire.PollFeed(after=lost, wait_seconds=0)


@pytest.mark.slow
def test_a_match_expires_by_its_own_setting_in_real_time(start_azul_server):
    wire = Wire(start_azul_server(test_mode=False))
    assert wire.result(wire.start(expire_seconds=1)).ending == match_pb2.ENDING_EXPIRED


@pytest.mark.parametrize(
    ("fields", "saying"),
    [
        ({"labels": {str(key): "" for key in range(17)}}, "at most 16"),
        ({"labels": {"k" * 65: ""}}, "at most 64"),
        ({"labels": {"k": "v" * 257}}, "at most 256"),
        ({"labels": {"k": "a\0b"}}, "control character"),
        ({"seats": [{"player_id": "p" * 129}]}, "seats[0].player_id"),
        ({"expire_seconds": float("nan")}, "expire_seconds"),
        ({"deals": [DEAL], "record": "player: A\nplayer: B"}, "no `deals`"),
    ],
)
def test_a_setting_past_its_limit_is_named(wire, fields, saying):
    with refused("INVALID_FIELD", saying):
        wire.CreateMatch(**fields)


def test_a_match_is_managed_over_http_with_notation(azul_server):
    def call(method, **fields):
        url = f"http://{azul_server.http_address}/azul.v1.MatchService/{method}"
        request = Request(url, json.dumps(fields).encode(), {"Content-Type": "application/json"})
        with build_opener(ProxyHandler({})).open(request) as reply:
            return json.load(reply)

    created = call("CreateMatch", labels={"cup": "été"}, deals=[DEAL])
    mine = {"matchId": created["match"]["id"], "creatorToken": created["creatorToken"]}
    for seat in (0, 1):
        call("ReassignSeat", **mine, seat=seat, token=str(seat) * 16)
    call("SubmitMove", matchId=mine["matchId"], token="0" * 16, notation="3R2")
    assert call("TakeBack", **mine, moves=1)["event"]["takenBack"]["turn"] == 2
    match = call("GetMatch", matchId=mine["matchId"], token=mine["creatorToken"])["match"]
    assert (match["labels"], match["toMove"], match["movesTakenBack"]) == ({"cup": "été"}, 0, 1)
