"""Opening a PostgreSQL database, and moving matches into it."""

import json
import socket

import pytest

from azul.store.postgres import schema
from tests.postgres import PASSWORD, run_script, sql
from tests.servers.support import ADMIN_KEY
from tests.service.support import Wire, refused

pytestmark = pytest.mark.slow


def test_servers_that_start_at_once_make_one_schema_and_show_no_password(
    start_servers, database_url
):
    servers = start_servers(4)
    assert sql(database_url, "SELECT * FROM azul.schema_version") == [(len(schema.MIGRATIONS),)]
    assert not any(PASSWORD in server.log for server in servers)


def test_a_database_that_cannot_be_used_is_refused_in_one_line(postgres, run_azul):
    newer, foreign = postgres.new_database(), postgres.new_database()
    run_script(newer, "CREATE SCHEMA azul; CREATE TABLE azul.schema_version AS SELECT 99 version")
    run_script(foreign, "CREATE SCHEMA azul; CREATE TABLE azul.tiles (x int)")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        causes = {
            newer: "newer Azul Arena",
            foreign: "another program's tables",
            postgres.url().replace(PASSWORD, f"{PASSWORD}-not"): "password authentication failed",
            postgres.url("missing"): 'database "missing" does not exist',
            postgres.url(port=closed.getsockname()[1]): "refused",
            postgres.url().replace(PASSWORD, f"{PASSWORD}/{PASSWORD}"): "%2F",
            postgres.url().replace("postgresql", "mysql"): "takes a URL such as",
        }
        for url, cause in causes.items():
            run = run_azul("serve", "--port", 0, "--database", url)
            assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (1, "", 1)
            assert cause in run.stderr and PASSWORD not in run.stderr


def test_a_url_given_as_the_data_folder_is_refused_and_not_shown(run_azul, tmp_path):
    for command in ("serve", "web", "export"):
        run = run_azul(command, "--data", f"postgresql://u:{PASSWORD}@localhost/db", cwd=tmp_path)
        assert run.returncode == 2 and "--database" in run.stderr and PASSWORD not in run.stderr
    assert not list(tmp_path.iterdir())


def test_migrate_moves_tokens_requests_and_clocks_and_can_be_run_again(
    start_azul_server, start_servers, database_url, run_azul, tmp_path
):
    def migrate():
        run = run_azul("migrate", "--data", tmp_path, "--database", database_url, "--json")
        return json.loads(run.stdout) if run.returncode == 0 else run.stderr

    old = start_azul_server(data=tmp_path)
    wire = Wire(old)
    timed = wire.start(clock={"reserve_seconds": 600}, labels={"cup": "spring"}, private=True)
    wire.AdvanceClock(match_id=timed.id, seconds=100)
    submit = wire.next_move(timed, request_id="move")
    moved = wire.SubmitMove(**submit)
    finished, later, gone = wire.start(), wire.start(), wire.start()
    wire.Resign(match_id=finished.id, token=finished.tokens[0])
    assert "in use by another server" in migrate()
    old.stop()
    assert migrate() == {"moved": 4, "there_already": 0, "left_out": 0}

    # As if the first run had been cut short, and the folder was served for one more day.
    run_script(database_url, "DELETE FROM azul.matches WHERE key = 2")
    old.start()
    Wire(old).move(later, 2)
    Wire(old).DeleteMatch(match_id=gone.id, creator_token=gone.creator)
    logs = [Wire(old).events(table) for table in (timed, finished, later)]
    old.stop()
    assert migrate() == {"moved": 2, "there_already": 1, "left_out": 0}
    here, there = (
        sorted(run_azul("export", *at, "--json").stdout.splitlines())
        for at in (["--data", tmp_path], ["--database", database_url])
    )
    assert here == there and len(here) == 3

    (new,) = start_servers(1, test_mode=True)
    wire = Wire(new)
    assert [wire.events(table) for table in (timed, finished, later)] == logs
    assert wire.SubmitMove(**submit) == moved
    match = wire.get(timed)
    assert match.seats[0].reserve_seconds < 500 < match.seconds_left <= 600
    with refused("WRONG_TOKEN"):
        wire.GetMatch(match_id=timed.id)
    wire.move(timed, 2)
    found = Wire(new, ADMIN_KEY).ListMatches(labels={"cup": "spring"}, include_private=True)
    assert [row.id for row in found.matches] == [timed.id]
