import asyncio
import json
import re
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from xml.etree import ElementTree

import grpc
import pytest

from azul.testing._matching import difference
from azul.testing._runner import write_unless_ended
from azul.testing._scenarios import BUILT_IN, ScenarioError, load_scenarios
from azul.v1 import errors_pb2, rules_pb2

# The server must be prepared for these.
REQUIRING = {
    "ANALYSIS_BUSY": ["analysis", "one-worker"],
    "ANALYSIS_DISABLED": ["no-analysis"],
    "ANALYSIS_FAILED": ["analysis", "failing-analyst"],
    "API_KEY_REQUIRED": ["api-key"],
    "DATABASE_UNAVAILABLE": ["no-database"],
    "INTERNAL_ERROR": ["failing-record"],
    "INVALID_CURSOR": ["admin-key"],
    "RATE_LIMITED": ["max-rate"],
    "SHUTTING_DOWN": ["shutdown"],
    "STORAGE_FAILED": ["full-disk"],
    "TOO_MANY_MATCHES": ["max-matches"],
    "TOO_MANY_STREAMS": ["max-streams"],
}
PROTO = Path(__file__).parents[2] / "proto/azul/v1"
KEYS = ["--api-key", "k" * 20, "--admin-key", "a" * 20]
SCENARIOS = load_scenarios()
STEPS = [(scenario, step) for scenario in SCENARIOS for step in scenario.steps]


def verdicts(run):
    return {line["name"]: line for line in map(json.loads, run.stdout.splitlines())}


def having(status, run):
    return {name for name, verdict in verdicts(run).items() if verdict["status"] == status}


def test_every_rpc_has_a_scenario():
    # Only `azul league serve` has the league's calls, and tests/league covers them.
    files = [path for path in PROTO.glob("*.proto") if path.name != "league.proto"]
    contract = "".join(path.read_text() for path in files)
    used = {step.get("call") or step.get("open") for _, step in STEPS} - {None}
    assert used == set(re.findall(r"^ +rpc (\w+)", contract, re.MULTILINE))


def test_every_reason_has_a_scenario_with_the_code_that_the_contract_gives():
    contract = (PROTO / "errors.proto").read_text()
    codes = {
        r: code
        for code, r in re.findall(r"// (\w+): .*\n(?: *//.*\n)* +ERROR_REASON_(\w+)", contract)
    }
    assert len(codes) == len(errors_pb2.ErrorReason.keys()) - 1
    failing = [(scenario, step) for scenario, step in STEPS if step.get("error")]
    assert all(step["code"] == codes[step["error"]] for _, step in failing)
    anywhere = {step["error"] for scenario, step in failing if not scenario.requires}
    special = {step["error"]: s.requires for s, step in failing if step["error"] not in anywhere}
    assert special == REQUIRING
    # The command checks for test mode before any scenario.
    assert codes.keys() - anywhere - special.keys() == {"TEST_MODE_OFF"}


def test_every_rule_option_has_a_scenario():
    text = "".join((BUILT_IN / f"{it}.json").read_text("utf-8") for it in ("options", "variants"))
    for field in rules_pb2.Rules.DESCRIPTOR.fields:
        assert f'"{field.json_name}"' in text
        for value in field.enum_type.values[1:] if field.enum_type else ():
            assert value.name in text or value.name == "PRESET_OFFICIAL"


def test_the_server_conforms(run_azul, start_azul_server, tmp_path):
    server = start_azul_server(
        *KEYS, "--max-matches", 20, "--max-streams", 20, "--workers", 1, http=True
    )
    features = [f"--with={name}" for name in ("max-matches", "max-streams", "one-worker")]
    features += ["--http", server.http_address]
    report = tmp_path / "new folder" / "report.xml"
    run = run_azul("conformance", "--server", server, *KEYS, *features, "--json", "--junit", report)
    assert not [v for v in verdicts(run).values() if v["status"] == "failed"]
    assert run.returncode == 0, run.stderr
    assert having("skipped", run) == {
        s.name
        for s in SCENARIOS
        if s.topic == "faults" or {"no-analysis", "max-rate"} & {*s.requires}
    }
    suite = ElementTree.parse(report).find("testsuite")
    names = [case.get("name") for case in suite]
    on_sockets = {name.removesuffix(" (on a WebSocket)") for name in names if name[-1] == ")"}
    assert on_sockets >= {s.name for s in SCENARIOS if s.topic in ("play", "play_many")}
    assert [n for n in names if "(on a W" not in n] == [scenario.name for scenario in SCENARIOS]
    assert (suite.get("failures"), suite.get("skipped")) == ("0", str(len(having("skipped", run))))
    with server.client(api_key=KEYS[1]) as client:
        assert not client.list_matches().matches


def test_the_scenarios_for_a_restricted_server_pass_too(run_azul, start_azul_server):
    server = start_azul_server("--no-analysis", "--max-rate", 5)
    for only in ("switched off", "limit on requests"):
        run = run_azul("conformance", "--server", server, "--with", "max-rate", "--only", only)
        assert (run.returncode, run.stderr) == (0, "1 passed, 0 failed, 0 skipped\n"), run.stdout


FAILING = """
import azul

class Failing:
    def choose(self, turn): 1 / 0
    def analyze(self, game, **limits): 1 / 0

@azul.hookimpl
def azul_bots():
    return {"failing": Failing}
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="fills the disk with prlimit")
def test_the_scenarios_for_a_failing_server_pass_too(run_azul, start_azul_server, tmp_path):
    import resource

    (tmp_path / "failing.py").write_text(FAILING)
    (tmp_path / "sitecustomize.py").write_text("import azul.match; azul.match.record_text = None")
    (info := tmp_path / "failing-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: failing\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[azul]\nfailing = failing\n")
    server = start_azul_server(data=tmp_path / "data", env={"PYTHONPATH": str(tmp_path)})

    def check(*features):
        flags = [f"--with={feature}" for feature in features]
        run = run_azul("conformance", "--server", server, "--only", "faults:", "--json", *flags)
        assert (run.returncode, len(having("passed", run))) == (0, len(features)), run.stdout

    check("failing-analyst", "failing-record")
    limits = resource.prlimit(server.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (1, limits[1]))
    check("full-disk")
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, limits)
    with ThreadPoolExecutor(1) as thread, server.client() as client:
        checking = thread.submit(check, "shutdown")
        while not checking.done() and not any(m.turn for m in client.list_matches().matches):
            time.sleep(0.05)
        server.stop()
        checking.result()


PLANTED = """
from azul.match import referee
from azul.service.calls import moving
from azul.service.errors import ApiError

ranks_of, submit_move = referee.ranks_of, moving.submit_move

def tie_goes_to_the_first_seat(game, forfeited, winners=()):
    ranks = ranks_of(game, forfeited, winners)
    return [1, 2] if ranks == [1, 1] else ranks

async def any_seat_may_move(lobby, request, caller):
    try:
        return await submit_move(lobby, request, caller)
    except ApiError as error:
        if error.reason != "NOT_YOUR_TURN":
            raise
    live, move = await lobby.find(request.match_id), moving.given_move(request)
    number = await moving.make_move(lobby, live, live.match.game.to_move, request.turn, move)
    return moving.SubmitMoveResponse(event=await live.event(number))

referee.ranks_of = tie_goes_to_the_first_seat
moving.submit_move = any_seat_may_move
"""


def test_planted_faults_fail_just_the_scenarios_for_them(run_azul, start_azul_server, tmp_path):
    (tmp_path / "sitecustomize.py").write_text(PLANTED)
    server = start_azul_server("--no-analysis", env={"PYTHONPATH": str(tmp_path)})
    files = [BUILT_IN / "scoring.json", BUILT_IN / "access.json"]
    run = run_azul("conformance", *files, "--server", server, "--json", "--junit", tmp_path / "x")
    tie, turn = (
        "on equal scores and rows, the win is shared",
        "a seat is played only with its token, in its turn",
    )
    assert (run.returncode, having("failed", run)) == (1, {tie, turn})
    assert "reply.match.result.winners is [0], not [0, 1]" in verdicts(run)[tie]["detail"]
    assert "should fail with NOT_YOUR_TURN" in verdicts(run)[turn]["detail"]
    assert len(ElementTree.parse(tmp_path / "x").findall(".//failure")) == 2


def test_a_server_that_is_not_in_test_mode_is_told_apart(run_azul, start_azul_server):
    run = run_azul("conformance", "--server", start_azul_server(test_mode=False))
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
    assert "not in test mode" in run.stderr


def test_each_kind_of_wrong_expectation_fails(run_azul, azul_server, tmp_path):
    start = {"start": {}}
    watch = {"open": "WatchMatch", "as": "w", "request": {"matchId": "$match"}}
    missing = {"call": "GetMatch", "request": {"matchId": "nothing"}}
    wrong = {
        "failed with NOT_FOUND MATCH_NOT_FOUND": [missing],
        "not NOT_FOUND MATCH_OVER": [{**missing, "error": "MATCH_OVER"}],
        "not ABORTED MATCH_NOT_FOUND": [{**missing, "error": "MATCH_NOT_FOUND", "code": "ABORTED"}],
        "the stream goes on": [start, watch, {"receive": "w", "end": True}],
        "should fail with": [{"repeat": 2, "steps": [start], "error": "TOO_MANY_MATCHES"}],
        "$match has not been saved": [watch],
        "no RPC is named": [{"call": "Nothing"}],
        "no field named": [{"call": "GetMatch", "request": {"id": "x"}}],
    }
    scenarios = [{"name": name, "steps": steps} for name, steps in wrong.items()]
    (tmp_path / "own.json").write_text(json.dumps({"version": 1, "scenarios": scenarios}), "utf-16")
    run = run_azul("conformance", tmp_path, "--server", azul_server, "--json")
    assert having("failed", run) == wrong.keys()
    assert all(name in verdict["detail"] for name, verdict in verdicts(run).items())


@pytest.mark.parametrize(
    ("expected", "matches"),
    [
        ({"a": [1, {"b": "text"}]}, True),
        ({"a.1.b": {"$includes": "ex", "$length": 4}, "c": None, "a": "$any"}, True),
        ({"a": {"$includes": {"b": "text"}, "$excludes": 2}}, True),
        ({"a": [1]}, False),
        ({"a.0": True}, False),
        ({"a": None}, False),
        ({"c": {}}, False),
        ({"c": "$any"}, False),
        ({"a": {"$excludes": 1}}, False),
        ({"a": {"$size": 2}}, False),
    ],
)
def test_an_expectation_names_only_what_matters(expected, matches):
    assert (difference(expected, {"a": [1, {"b": "text", "d": 0}]}) is None) == matches


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        ([], "no step"),
        ([{"call": "ListBots", "expects": {}}], "step 1: unknown key 'expects'"),
        ([{"move": "3R2", "seat": 0}], "'turn' is missing"),
        ([{"call": "ListBots", "error": "X", "expect": {}}], "no reply to expect"),
        ([{"repeat": 2, "steps": [3]}], "it needs one of"),
    ],
)
def test_a_file_with_a_check_that_could_never_run_is_refused(steps, complaint, tmp_path):
    (tmp_path / "a.json").write_text(
        json.dumps({"version": 1, "scenarios": [{"name": "n", "steps": steps}]})
    )
    with pytest.raises(ScenarioError, match=complaint):
        load_scenarios([tmp_path])


def test_a_write_that_comes_too_late_leaves_the_servers_status(start_azul_server):
    server = start_azul_server()

    def slowly(data):
        time.sleep(0.01)  # holds the loop, while the server refuses the call
        return data

    async def codes():
        async with grpc.aio.insecure_channel(server.address) as channel:
            unknown, found = channel.stream_stream("/azul.v1.MatchService/Unknown", slowly), set()
            for _ in range(20):
                await write_unless_ended(call := unknown(), b"")
                with pytest.raises(grpc.RpcError) as failure:
                    await call.read()
                found.add(failure.value.code())
            return found

    assert asyncio.run(codes()) == {grpc.StatusCode.UNIMPLEMENTED}
