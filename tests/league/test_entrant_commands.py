"""What an entrant does from a terminal, with nothing but a link."""

import csv
import json
import os

import pytest

from azul.cli.shared.league_terms import terms_at
from azul.league.folder import LeagueFolder
from azul.rules import read_records
from tests.league.support import PYTHON_BOT, League
from tests.service.transport.test_listening import certificate, needs_openssl

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def cup(tmp_path_factory, sandbox):
    with League(tmp_path_factory.mktemp("league") / "cup").from_sample() as league:
        yield league.start()


def link(league, name):
    return LeagueFolder(league.path).link(league.tokens[name])


def test_a_link_is_enough_and_the_same_files_make_no_new_version(cup, run_azul, tmp_path):
    [entrant] = cup.invite("Ada")
    files = {"bot.py": PYTHON_BOT, "book.txt": "1", ".env": "KEY=1"}
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    for unchanged, newest in ((False, "bot.py"), (True, "book.txt")):
        os.utime(tmp_path / newest, (0, 2**31 + unchanged))
        done = run_azul("submit", tmp_path, "--league", link(cup, "Ada"), "--json")
        told = {"accepted": True, "version": 1, "failures": [], "left_out": [".env"]}
        assert json.loads(done.stdout) == told | {"unchanged": unchanged}
    assert b".env" not in entrant.GetSource(version=1).data

    (tmp_path / "bot.py").write_text(f"import deep_learning_kit{PYTHON_BOT}")
    done = run_azul("submit", tmp_path, "--league", link(cup, "Ada"))
    assert (done.returncode, "pip install" in done.stdout) == (1, False)
    assert "ask the organizer to allow its package" in done.stdout


@pytest.mark.parametrize("by_grpc", [False, True])
def test_an_https_link_is_never_used_without_tls(cup, run_azul, by_grpc, tmp_path):
    secure = link(cup, "Owner").replace("http:", "https:")
    server = ["--server", cup.address] if by_grpc else []
    done = run_azul("games", "--token", secure, *server, "--out", tmp_path)
    assert (done.returncode, "cannot reach" in done.stderr) == (1, True)


@needs_openssl
def test_a_league_with_a_certificate_of_its_own(tmp_path, run_azul, sandbox):
    cert, key = certificate(tmp_path, "rsa:2048")
    flags = "--tls-cert", cert, "--tls-key", key
    with League(tmp_path / "cup", *flags).from_sample().start() as league:
        games = "games", "--league", link(league, "Owner"), "--out", tmp_path / "out", "--last", 1
        assert "CERTIFICATE_VERIFY_FAILED" in run_azul(*games).stderr
        assert json.loads(run_azul(*games, "--tls-ca", cert, "--json").stdout)["games"] == 1


def test_games_are_downloaded_with_their_own_logs_by_rival_or_result(cup, run_azul, tmp_path):
    def download(*flags):
        done = run_azul("games", *flags, "--out", tmp_path)
        assert done.returncode == 0, done.stderr
        with (tmp_path / "league-games.csv").open(encoding="utf-8-sig") as index:
            rows = list(csv.DictReader(index))
        records = list(read_records(tmp_path / "games.azul"))
        assert len(records) == len(rows) == len(list((tmp_path / "logs").iterdir()))
        return rows, records

    rows, records = download("--server", cup.address, "--token", cup.tokens["Owner"])
    listed = cup["Owner"].games(entrant="Owner")
    assert [row["match_id"] for row in rows] == [game.match_id for game in reversed(listed)]
    for row, record in zip(rows, records, strict=True):
        log = (tmp_path / f"logs/{row['game']}.jsonl").read_text().splitlines()
        assert all(record.players[json.loads(line)["seat"]] == "Owner" for line in log)
    game = next(row["game"] for row in rows if row["rivals"] == "greedy")
    logs, page = tmp_path / f"logs/{game}.jsonl", tmp_path / "game.html"
    assert "noted" in logs.read_text()
    shown = run_azul(
        "replay", tmp_path / "games.azul", "--game", game, "--logs", logs, "--html", page
    )
    assert shown.returncode == 0, shown.stderr

    rows, _ = download("--league", link(cup, "Rival"), "--rival", "Owner", "--result", "loss")
    assert {(row["rivals"], row["result"]) for row in rows} == {("Owner", "forfeit")}
    assert all(row["forfeit"] for row in rows)


def test_games_never_overwrite_those_of_a_tournament(cup, run_azul, tmp_path):
    (tmp_path / "games.azul").write_text("precious")
    done = run_azul("games", "--league", link(cup, "Owner"), "--out", tmp_path)
    assert "choose another folder" in done.stderr
    assert (tmp_path / "games.azul").read_text() == "precious"


def test_a_leagues_terms_are_taken_from_its_address(cup, run_azul, tmp_path):
    folder = LeagueFolder(cup.path)
    site = folder.addresses()["url"]
    terms, settings = terms_at(f"{site}/#/start"), folder.settings
    assert (terms.clock, terms.rules) == (settings.clock, settings.rules)
    (tmp_path / "bot.py").write_text(f"import jinja2{PYTHON_BOT}")
    assert "would refuse" in run_azul("check", tmp_path / "bot.py", "--league", site).stderr
