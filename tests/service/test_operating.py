import json
import os
import re
import signal
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

import grpc
import pytest
from click.testing import CliRunner
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)

import azul
from azul.cli import main
from azul.service.config import Config, Listening, ServingError
from tests.service.support import (
    RUNNING,
    PlayStream,
    Wire,
    children_of,
    is_alive,
    linux_only,
    log_of,
    metrics,
    refused,
    until,
)

MANUAL = (Path(__file__).parents[2] / "docs/apps/operating.md").read_text("utf-8")
SERVE = [sys.executable, "-m", "azul", "serve", "--json", "--port", "0", "--exit-with-parent"]


def one_line_error(run, saying):
    (line,) = [line for line in run.stderr.splitlines() if not line.startswith("note:")]
    assert (run.returncode, run.stdout) == (1, "") and saying in line


@linux_only
def test_sigterm_drains_and_exits_cleanly_and_forfeits_no_thinking_bot(
    start_azul_server, unruly_env, tmp_path
):
    gate, data = tmp_path / "gate", tmp_path / "data"
    server = start_azul_server("--max-think-seconds", 600, data=data, env=unruly_env)
    wire = Wire(server)
    table = wire.start(seats=[{"bot": f"unruly:gate={gate}"}])
    watch, stream = wire.WatchMatch(match_id=table.id, after=3), wire.attach(table, 1)
    unattached = PlayStream(wire)
    health = health_pb2_grpc.HealthStub(wire.channel).Watch(health_pb2.HealthCheckRequest())
    assert next(health).status == health_pb2.HealthCheckResponse.SERVING
    next(watch)
    stream.hear("start")
    until(gate.with_suffix(".reached").exists)
    workers = children_of(server.pid)

    os.kill(server.pid, signal.SIGTERM)

    assert next(health).status == health_pb2.HealthCheckResponse.NOT_SERVING
    health.cancel()
    unattached.call.cancel()
    for call in (watch, stream.call):
        with refused("SHUTTING_DOWN"):
            next(call)
    until(lambda: not is_alive(server.pid))
    assert server.stop() == 0
    assert workers and not any(map(is_alive, workers))
    assert sorted(path.name for path in data.iterdir()) == ["azul.sqlite3", "lock"]
    lines = [json.loads(line) for line in server.log.splitlines() if line[:5] != "note:"]
    assert [line["event"] for line in lines] == ["serving", "match created", "stopping", "stopped"]
    server.start()
    assert Wire(server).get(table).status == RUNNING


@linux_only
def test_no_worker_outlives_a_killed_server(start_azul_server, unruly_env, tmp_path):
    gate = tmp_path / "gate"
    server = start_azul_server("--max-think-seconds", 600, env=unruly_env)
    Wire(server).start(seats=[{"bot": f"unruly:gate={gate}"}])
    until(gate.with_suffix(".reached").exists)
    workers = children_of(server.pid)
    server.kill()
    assert workers and until(lambda: not any(map(is_alive, workers)))


@linux_only
def test_a_server_can_end_with_its_parent():
    start = "import subprocess, sys; print(subprocess.Popen(sys.argv[1:]).pid, flush=True); input()"
    command = [sys.executable, "-c", start, *SERVE, "--memory"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as parent:
        pid = int(parent.stdout.readline())
        Wire(json.loads(parent.stdout.readline())["grpc"]).CreateMatch()
        parent.kill()
        until(lambda: not is_alive(pid))


@pytest.mark.parametrize("flag", ["--port", "--http-port", "--metrics-port"])
def test_a_port_that_another_server_has_is_an_error(azul_server, run_azul, tmp_path, flag):
    port = azul_server.address.rpartition(":")[2]
    run = run_azul("serve", "--port", 0, flag, port, "--data", tmp_path / "data")
    one_line_error(run, f"127.0.0.1:{port}: address already in use")
    assert not (tmp_path / "data").exists()


@pytest.mark.skipif(not hasattr(socket, "AF_UNIX"), reason="it needs Unix sockets")
def test_a_unix_socket_serves_one_server_and_is_reused_after_a_crash(start_azul_server, run_azul):
    with tempfile.TemporaryDirectory() as folder:  # pytest's own paths are too long for a socket
        server = start_azul_server("--unix", f"{folder}/azul.sock")
        assert server.address == f"unix:{folder}/azul.sock"
        one_line_error(run_azul("serve", "--memory", "--unix", f"{folder}/azul.sock"), "in use")
        Wire(server).CreateMatch()
        server.restart()
        assert not Wire(server).ListMatches().matches  # and --memory kept none


@pytest.mark.parametrize(
    ("settings", "saying"),
    [
        ({"host": "0.0.0.0"}, "--api-key"),
        ({"host": "::", "admin_key": "a"}, "--open"),
        ({"host": "example.com", "unix": "s", "http_port": 80}, "--api-key"),
        ({"host": "0.0.0.0", "api_key": "k", "test_mode": True}, "--expose-test-mode"),
        ({"api_key": "k", "admin_key": "k"}, "must differ"),
        ({"api_key": "k", "open": True}, "not both"),
        ({"api_key": "k\n"}, "ASCII"),
        ({"tls_cert": "cert.pem"}, "together"),
    ],
)
def test_unsafe_settings_are_refused(settings, saying):
    with pytest.raises(ServingError, match=saying):
        Config(**settings).check()


def test_the_command_refuses_an_unsafe_setting_in_one_line(run_azul):
    one_line_error(run_azul("serve", "--memory", "--port", 0, "--host", "0.0.0.0"), "--api-key")


def test_beyond_loopback_is_allowed_when_asked_for_outright():
    for settings in (
        {"api_key": "k", "behind_proxy": True},
        {"open": True, "test_mode": True, "expose_test_mode": True},
    ):
        config = Config(host="0.0.0.0", **settings)
        config.check()
        assert config.exposed


@pytest.mark.parametrize(
    ("flags", "env", "expected"),
    [
        ([], {}, {"data": Path("azul-data"), "port": 50051, "host": "127.0.0.1"}),
        (["--test-mode"], {}, {"data": None}),
        ([], {"AZUL_PORT": "7", "AZUL_NO_ANALYSIS": "1"}, {"port": 7, "analysis": False}),
        (["--port", "8"], {"AZUL_PORT": "7", "AZUL_SYNC": "FULL"}, {"port": 8, "sync": "full"}),
        (["--memory"], {"AZUL_DATA": "here"}, {"data": None}),
        (["--data", "here"], {"AZUL_MEMORY": "1"}, {"data": Path("here")}),
    ],
)
def test_a_flag_wins_over_its_variable_and_that_over_the_default(monkeypatch, flags, env, expected):
    configs = []
    monkeypatch.setattr(
        "azul.service.runtime.process.run", lambda config, *_: configs.append(config)
    )
    assert CliRunner().invoke(main, ["serve", *flags], env=env).exit_code == 0
    assert {name: getattr(configs[0], name) for name in expected} == expected


def test_metrics_and_logs_tell_what_happened(start_azul_server):
    server = start_azul_server("--metrics-port", 0)
    wire = Wire(server)
    table = wire.start()
    wire.move(table, 3)
    with refused("WRONG_TOKEN"):
        wire.Resign(match_id=table.id)
    wire.Resign(match_id=table.id, token=table.tokens[0])
    until(lambda: len(log_of(server)) == 3)
    assert [(line["event"], line.get("match")) for line in log_of(server)[1:]] == [
        ("match created", table.id),
        ("match ended", table.id),
    ]
    expected = {
        "azul_moves_total": 3,
        "azul_matches_unfinished": 0,
        'azul_matches_ended_total{ending="forfeit"}': 1,
        'azul_calls_total{method="Resign"}': 2,
        'azul_refusals_total{method="Resign",reason="WRONG_TOKEN"}': 1,
    }
    assert expected.items() <= metrics(server).items()
    names = {re.sub(r"(_bucket|_count|_sum)?{.*", "", name) for name in metrics(server)}
    names = {name for name in names if name.startswith("azul_")}
    assert names == set(re.findall(r"`(azul_\w+)", MANUAL))


def test_the_manual_names_every_flag_and_no_other():
    flags = {option.opts[0] for option in main.get_command(None, "serve").params}
    settings = MANUAL[MANUAL.index("## Settings") : MANUAL.index("## Access")]
    assert set(re.findall(r"`(--[a-z-]+)`", settings)) == flags - {"--json"}


@linux_only
def test_a_log_that_nobody_reads_stops_neither_play_nor_the_exit():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "pipesize": 4096}
    with subprocess.Popen([*SERVE, "--memory"], **pipes) as server:
        try:
            wire = Wire(json.loads(server.stdout.readline())["grpc"])
            for _ in range(100):
                wire.CreateMatch()
            server.terminate()
            assert server.wait(60) == 0
        finally:
            server.kill()


def test_reflection_describes_every_service(wire):
    database = ProtoReflectionDescriptorDatabase(wire.channel)
    services = {f"azul.v1.{name}Service" for name in ("Match", "Bot", "Testing")}
    assert services | {"grpc.health.v1.Health"} <= set(database.get_services())
    assert database.FindFileContainingSymbol("azul.v1.MatchService").service[0].method
    # grpcurl needs this one to print the reason of a refusal.
    assert database.FindFileContainingSymbol("google.rpc.ErrorInfo")


def test_keys_need_tls_beyond_loopback_and_a_proxy_needs_a_key():
    for unsafe, saying in (
        (Config(host="0.0.0.0", api_key="k"), "need TLS"),
        (Config(host="0.0.0.0", open=True, admin_key="k"), "need TLS"),
        (Listening(host="0.0.0.0"), "need TLS"),
        (Config(behind_proxy=True), "give an API key"),
        (Config(behind_proxy=True, open=True, test_mode=True), "--expose-test-mode"),
    ):
        with pytest.raises(ServingError, match=saying):
            unsafe.check()


def test_a_server_with_no_key_refuses_a_grpc_call_that_a_proxy_forwarded(azul_server):
    proxied = Wire(azul_server)
    proxied.metadata = [("x-forwarded-for", "192.0.2.1")]
    with pytest.raises(grpc.RpcError, match="--behind-proxy"):
        proxied.CreateMatch()


def test_the_variable_that_kubernetes_sets_for_a_service_named_azul_is_no_port(start_azul_server):
    server = start_azul_server(env={"AZUL_METRICS_PORT": "tcp://127.0.0.1:9090"})
    serving = until(lambda: log_of(server))[0]
    assert (serving["metrics"], serving["version"]) == (None, azul.__version__)
