"""`azul serve --processes`."""

import os
import signal

import pytest

from azul.service.config import Config, ServingError
from azul.service.runtime.group import run_group
from tests.postgres import PASSWORD
from tests.service.support import Wire, children_of, is_alive, linux_only, log_of, metrics, until
from tests.service.test_http import ok
from tests.service.test_operating import one_line_error

pytestmark = linux_only


@pytest.fixture
def group(start_azul_server, database_url):
    flags = ("--processes", 2, "--metrics-port", 0)
    return start_azul_server(*flags, database=database_url, test_mode=False, http=True)


def processes_that_log(server, event):
    return [line.get("server") for line in log_of(server) if line["event"] == event]


@pytest.mark.slow
def test_the_processes_share_their_ports_and_matches_and_stop_together(
    group, run_azul, database_url
):
    table = Wire(group).start()
    for _ in range(30):  # each connection goes to either process
        Wire(group).move(table)
        assert ok(group, "GetMatch", matchId=table.id)["match"]["id"] == table.id
    samples = metrics(group)
    moves = [samples[f'azul_moves_total{{server="{number}"}}'] for number in (1, 2)]
    assert sum(moves) == 30 and all(moves)

    port = group.address.rpartition(":")[2]
    for more in ((), ("--processes", 2)):
        second = run_azul("serve", "--database", database_url, "--port", port, *more)
        one_line_error(second, "address already in use")

    members = children_of(group.pid)
    assert group.stop() == 0
    assert len(members) == 2 and not any(map(is_alive, members))
    assert sorted(processes_that_log(group, "stopped")) == [1, 2]
    assert PASSWORD not in group.log


@pytest.mark.slow
def test_a_process_that_dies_is_replaced_and_none_outlives_the_command(group):
    table = Wire(group).start()
    victim = min(children_of(group.pid))
    os.kill(victim, signal.SIGKILL)
    until(lambda: len(processes_that_log(group, "serving")) == 4)
    members = children_of(group.pid)
    assert len(members) == 2 and victim not in members
    assert Wire(group).move(table)

    group.kill()
    until(lambda: not any(map(is_alive, members)))


@pytest.mark.slow
def test_a_database_that_refuses_every_process_is_told_of_once(run_azul, database_url):
    url = database_url.replace(PASSWORD, "wrong-password")
    run = run_azul("serve", "--processes", 2, "--port", 0, "--database", url)
    one_line_error(run, "password")
    assert "wrong-password" not in run.stderr


@pytest.mark.parametrize(
    ("settings", "saying"),
    [
        ({}, "needs --database"),
        ({"database": "postgresql:///azul", "unix": "socket"}, "--unix"),
        ({"database": "postgresql:///azul", "test_mode": True}, "--test-mode"),
    ],
)
def test_what_processes_cannot_share_is_refused(settings, saying):
    with pytest.raises(ServingError, match=saying):
        run_group(Config(**settings), 2, "info", print)
