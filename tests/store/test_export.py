import json
import sqlite3
import sys
from contextlib import closing

from click.testing import CliRunner

from azul.cli import main
from azul.rules import read_records
from tests.service.support import Wire


def export(*arguments):
    return CliRunner().invoke(main, ["export", *map(str, arguments)])


def test_export_writes_the_records_of_a_running_server(start_azul_server, tmp_path):
    data, out = tmp_path / "data", tmp_path / "games.txt"
    server = start_azul_server(data=data)
    wire = Wire(server)
    over = wire.start(seats=[{"bot": "random", "name": "Zoë #1"}, {"bot": "random"}], private=True)
    result, running = wire.result(over), wire.start()
    wire.move(running, 3)
    wire.CreateMatch()

    assert export("--data", data, "--out", out).exit_code == 0
    first, second = read_records(out)
    assert (first.players[0], first.replay().scores) == ("Zoë #1", result.scores)
    assert first.secret.hex() == wire.get(over).secret
    assert (second.secret, second.replay().position()) == (None, wire.get(running).state.position)
    finished = json.loads(export("--data", data, "--finished", "--json").stdout)
    assert (finished["id"], finished["winners"]) == (over.id, result.winners)
    named = export("--data", data, running.id).stdout
    assert wire.GetRecord(match_id=running.id).record in named and over.id not in named

    written = out.read_bytes()
    assert "holds no match nope" in export("--data", data, "nope", "--out", out).stderr
    assert "database itself" in export("--data", data, "--out", data / "azul.sqlite3").stderr
    assert out.read_bytes() == written

    server.stop()
    with closing(sqlite3.connect(data / "azul.sqlite3")) as database, database:
        database.execute("UPDATE events SET event = x'ff' WHERE match = 1 AND number = 9")
    salvaged = export("--data", data)
    assert salvaged.exit_code == 1 and f"{over.id} is damaged" in salvaged.stderr
    assert running.id in salvaged.stdout


def test_export_says_when_there_is_no_database_and_creates_none(tmp_path):
    run = export("--data", tmp_path)
    assert (run.exit_code, list(tmp_path.iterdir())) == (1, [])
    assert "holds no matches" in run.stderr


def test_an_export_that_is_cut_short_leaves_the_old_file(start_azul_server, tmp_path, monkeypatch):
    data, out = tmp_path / "data", tmp_path / "games.txt"
    wire = Wire(start_azul_server(data=data))
    wire.start(), wire.start()
    out.write_text("the last export")
    texts = iter(["the first game\n" * 10_000])

    def one_and_no_more(*_):
        assert out.read_text() == "the last export"  # so `kill -9` would leave it too
        return next(texts, None) or sys.exit(9)

    monkeypatch.setattr("azul.cli.commands.export._text", one_and_no_more)
    assert export("--data", data, "--out", out).exit_code == 9
    assert out.read_text() == "the last export"
