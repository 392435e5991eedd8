import pytest

from azul.match import Match, Settings, record_of
from azul.rules import Game, Rules
from azul.service.access.quotas import Quotas
from azul.service.config import Config
from azul.service.errors import ApiError
from azul.v1 import match_pb2
from tests.service.support import RUNNING, Wire, log_of, metrics, reason_of, refused, until


@pytest.mark.parametrize(
    ("fields", "reason", "saying"),
    [
        ({"record": "#" * 2**20}, "RESOURCE_EXHAUSTED", "larger than max"),
        ({"record": "#" * 100_001}, "INVALID_RECORD", "100000 characters"),
        ({"rules": {"max_rounds": 201}}, "INVALID_FIELD", "at most 200"),
        (
            {"record": "player: A\nplayer: B\nrules: max_rounds=201"},
            "INVALID_RECORD",
            "at most 200",
        ),
        ({"seats": [{}] * 5}, "INVALID_FIELD", "`seats`"),
        ({"seats": [{"bot": "x" * 257}]}, "INVALID_FIELD", "256 characters"),
        ({"seats": [{"bot": "random", "name": "x" * 65}]}, "INVALID_FIELD", "64"),
        ({"request_id": "x" * 129, "creator_token": "x" * 16}, "INVALID_FIELD", "128"),
        ({"creator_token": "x" * 15}, "INVALID_FIELD", "16 to 128"),
        ({"seats": [{"bot": "./bot.py"}]}, "UNKNOWN_BOT", "never a file"),
        ({"seats": [{"bot": "cmd:true"}]}, "UNKNOWN_BOT", "never a file"),
    ],
)
def test_a_request_past_a_limit_is_refused_and_names_it(wire, fields, reason, saying):
    with refused(reason, saying):
        wire.CreateMatch(**fields)


def test_matches_and_streams_are_refused_at_their_limit_until_one_ends(start_azul_server, tmp_path):
    server = start_azul_server("--max-matches", 2, "--max-streams", 2, data=tmp_path)
    first, second = Wire(server).start(), Wire(server).start()
    server.restart()
    wire = Wire(server)
    with refused("TOO_MANY_MATCHES", "limit of 2"):
        wire.CreateMatch()
    wire.Resign(match_id=first.id, token=first.tokens[0])
    wire.DeleteMatch(match_id=first.id, creator_token=first.creator)  # this frees no second place
    third = wire.start()
    with refused("TOO_MANY_MATCHES"):
        wire.CreateMatch()
    wire.DeleteMatch(match_id=third.id, creator_token=third.creator)
    wire.CreateMatch()

    watch, stream = wire.WatchMatch(match_id=second.id), wire.attach(second, 0)
    next(watch)
    stream.hear("start")
    poll = {"match_id": second.id, "after": 4, "wait_seconds": 0.01}
    with refused("TOO_MANY_STREAMS", "limit of 2"):
        next(wire.WatchMatch(match_id=second.id))
    with refused("TOO_MANY_STREAMS"):
        wire.attach(second, 1).hear("start")
    with refused("TOO_MANY_STREAMS"):
        wire.PollEvents(**poll)
    stream.call.cancel()
    until(lambda: not wire.future("PollEvents", **poll).exception())


def test_a_flood_of_calls_or_of_bad_answers_is_refused_but_moves_are_free(start_azul_server):
    wire = Wire(start_azul_server("--max-rate", 2))
    table = wire.start()
    streams = [wire.attach(table, seat) for seat in (0, 1)]
    for stream in streams:
        stream.hear("start")
    errors = [f.exception() for f in [wire.future("ListMatches") for _ in range(40)]]
    assert {reason_of(error) for error in errors if error} == {"RATE_LIMITED"}
    for stream in streams * 2:
        stream.answer(stream.hear("turn"))
    for _ in range(40):
        streams[1].send(answer={})
    with refused("RATE_LIMITED"):
        list(streams[1].call)
    until(lambda: not wire.future("ListMatches").exception())


def test_a_large_request_is_admitted_before_it_is_parsed_and_counts_by_its_size(start_azul_server):
    server = start_azul_server("--api-key", "key", "--max-rate", 1)
    with refused("API_KEY_REQUIRED"):
        Wire(server).raw("CreateMatch", b"\xff" * 500_000)
    wire = Wire(server, "key")
    wire.CreateMatch(record="player: A\nplayer: B\n" + "# a comment\n" * 8000)
    with refused("RATE_LIMITED"):
        wire.ListMatches()


def test_loading_a_long_match_counts_toward_the_rate(start_azul_server, tmp_path):
    match = Match(Settings(4, bytes(32), Rules(max_rounds=200)))
    for name in "ABCD":
        match.join(name)
    while match.game.round < 200:
        to_the_floor = next(move for move in match.game.legal_moves() if move.line is None)
        match.submit(match.game.to_move, to_the_floor, match.turn)
    server = start_azul_server("--max-rate", 1, data=tmp_path)
    match_id = Wire(server).CreateMatch(record=str(record_of(match))).match.id
    server.restart()
    wire = Wire(server)
    with refused("WRONG_TOKEN"):
        wire.Resign(match_id=match_id)
    with refused("RATE_LIMITED"):
        wire.ListMatches()


def test_a_create_that_waits_for_a_worker_counts_as_a_match(
    start_azul_server, unruly_env, tmp_path
):
    gate, flags = (
        tmp_path / "gate",
        ("--workers", 1, "--max-think-seconds", 600, "--max-bot-wait-seconds", 0),
    )
    wire = Wire(start_azul_server("--max-matches", 2, *flags, env=unruly_env))
    wire.start(seats=[{"bot": f"unruly:gate={gate}"}])
    until(gate.with_suffix(".reached").exists)
    calls = [wire.future("CreateMatch", seats=[{"bot": "random"}]) for _ in range(5)]
    until(lambda: sum(call.done() for call in calls) == 4)
    gate.touch()
    errors = [reason_of(call.exception()) for call in calls if call.exception()]
    assert errors == ["TOO_MANY_MATCHES"] * 4


def test_beyond_loopback_one_address_cannot_use_up_what_others_need():
    quotas = Quotas(Config(host="0.0.0.0"))
    for slots in (quotas.matches, quotas.streams):
        for n in range(5000):
            slots.take(f"2001:db8::{n:x}")  # all of one /64
        with pytest.raises(ApiError, match="your address holds its limit of 5000"):
            slots.take("2001:db8::ffff")
        slots.take("2001:db8:1::1")
    quotas.rate.charge("192.0.2.1", 1000 * 600)
    with pytest.raises(ApiError, match="RATE_LIMITED"):
        quotas.rate.admit("::ffff:192.0.2.1")
    quotas.rate.admit("192.0.2.2")


def test_idle_matches_leave_memory_and_load_again_on_demand(start_azul_server):
    server = start_azul_server("--idle-seconds", 0.1, "--metrics-port", 0)
    wire = Wire(server)
    idle, watched, _ = wire.start(), wire.start(), wire.start(clock={"move_seconds": 600})
    submit = wire.next_move(idle, request_id="m")
    moved, before = wire.SubmitMove(**submit), wire.get(idle)
    watch = wire.WatchMatch(match_id=watched.id, after=3)
    next(watch)
    until(lambda: metrics(server)["azul_matches_in_memory"] == 2)
    assert metrics(server)["azul_matches_unfinished"] == 3
    assert (wire.get(idle), wire.SubmitMove(**submit)) == (before, moved)
    assert wire.move(watched) == [next(watch).event]


@pytest.mark.slow
def test_an_abandoned_match_expires_unless_its_clock_will_end_it(start_azul_server):
    server = start_azul_server("--expire-seconds", 1.5, "--idle-seconds", 0.2)
    wire = Wire(server)
    timed, abandoned = wire.start(clock={"move_seconds": 600}), wire.start()
    waiting = wire.CreateMatch().match.id
    until(lambda: sum(line.get("ending") == "expired" for line in log_of(server)) == 2)
    for match_id in (abandoned.id, waiting):
        assert wire.GetMatch(match_id=match_id).match.result.ending == match_pb2.ENDING_EXPIRED
    assert wire.get(timed).status == RUNNING


def test_analysis_is_capped_and_a_failing_analyst_is_reported(host):
    wire, position = Wire(host), Game(seed=1).position()
    listed = wire.ListBots()
    assert listed.max_analysis_seconds == 0.25
    assert {(b.name, b.analyzes) for b in listed.bots} >= {("unruly", True), ("random", False)}
    # This analyst gives the time that it was allowed as each move's value.
    candidates = wire.Analyze(position=position, bot="unruly", seconds=3600).candidates
    assert [candidate.value for candidate in candidates] == [0.25] * 3
    for does in ("raise", "exit"):
        with refused("ANALYSIS_FAILED"):
            wire.Analyze(position=position, bot=f"unruly:does={does}")
    with refused("UNKNOWN_BOT", "does not analyze"):
        wire.Analyze(position=position, bot="random")


def test_too_many_waiting_analyses_are_refused(host, tmp_path):
    wire, gate = Wire(host), tmp_path / "gate"
    fields = {"position": Game(seed=1).position(), "bot": f"unruly:gate={gate}"}
    calls = [wire.future("Analyze", **fields) for _ in range(40)]
    until(lambda: any(call.done() for call in calls))
    gate.touch()
    assert "ANALYSIS_BUSY" in {reason_of(call.exception()) for call in calls if call.exception()}
    assert wire.Analyze(**fields).candidates


def test_analysis_can_be_switched_off(start_azul_server):
    wire = Wire(start_azul_server("--no-analysis"))
    with refused("ANALYSIS_DISABLED"):
        wire.Analyze(position=Game(seed=1).position())
    assert wire.ListBots().max_analysis_seconds == 0
