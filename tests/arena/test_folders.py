"""A tournament's folder: checking it, and its report."""

import csv
import errno
import json
import re
import shutil
from contextlib import nullcontext
from html.parser import HTMLParser
from pathlib import Path
from unittest.mock import Mock

import pytest

from azul.arena.report.files import write_report_files
from azul.arena.results.folder import TournamentFolder
from azul.arena.results.standings import standings
from azul.arena.results.tally import Tally
from azul.files import flush_folder
from tests.arena.conftest import by_name
from tests.players.conftest import posix


@pytest.fixture
def cup(azul, tournament):
    tournament("greedy", "random", "--games", 4, "--seed", 7, "--workers", 1, out="cup")
    return Path("cup")


def test_verify_finds_each_kind_of_tampering(cup, azul, refusal):
    deal = re.search(r"deal (\w{4}) (\w{4})", (cup / "games.azul").read_text())
    last = (cup / "results.jsonl").read_text().splitlines(keepends=True)[-1]
    secret = (cup / "secret.txt").read_text()
    for name, right, wrong, says in (
        ("games.azul", deal[0], f"deal {deal[2]} {deal[1]}", "game 1: "),
        ("games.azul", "player: greedy", "player: Greedy", "other players"),
        ("results.jsonl", '"scores":[', '"scores":[1', "does not lead to the stored result"),
        ("results.jsonl", '"entrants":[0,1]', '"entrants":[1,0]', "other entrants"),
        ("results.jsonl", '"set/2"', '"set/1"', "must not have the deals of set/1"),
        ("results.jsonl", last, "", "lacks games"),
        ("results.jsonl", last, last + last, "results.jsonl:5 is damaged"),
        ("results.jsonl", '"ranks"', '"rank"', "results.jsonl:1 is damaged"),
        ("standings.json", '"forfeits": 0', '"forfeits": 1', "other figures at rank 1"),
        ("secret.txt", secret, "00" * 32, "does not match the hash"),
        ("tournament.json", '"seeded"', '"seed"', "it lacks 'seeded'"),
        ("tournament.json", '"azul_tournament": 2', '"azul_tournament": 3', "newer version"),
    ):
        honest = (cup / name).read_text()
        (cup / name).write_text(honest.replace(right, wrong, 1), newline="")
        assert says in refusal("tournament", cup, "--verify")
        (cup / name).write_text(honest, newline="")
    shutil.rmtree(cup / "private")
    assert "4 games" in azul("tournament", cup, "--verify").stdout


def test_a_look_at_a_finished_folder_changes_nothing_unless_its_report_is_gone(cup, azul):
    report = (cup / "report.html").read_text()
    (cup / "standings.csv").write_text("mine")
    assert by_name(json.loads(azul("tournament", cup, "--json").stdout), "wins")["greedy"] == 4
    assert (cup / "standings.csv").read_text() == "mine"
    (cup / "report.html").unlink()
    azul("tournament", cup)
    assert re.sub("<script.*", "", (cup / "report.html").read_text(), flags=re.DOTALL) in report


def test_neither_a_slow_look_nor_the_same_command_replaces_the_final_results(cup, tournament):
    folder = TournamentFolder(cup)
    (cup / "standings.csv").write_text("final")
    manifest, early = folder.manifest(), Tally(2, 2, 4)
    early.add(next(folder.results()))
    write_report_files(folder, manifest, early, standings(manifest, early))
    tournament("greedy", "random", "--games", 4, "--seed", 7, out="cup")
    assert (cup / "standings.csv").read_text() == "final"


def test_a_game_is_replayed_from_another_folder(cup, azul, monkeypatch):
    monkeypatch.chdir(cup)
    lines = azul("tournament", ".", "--replay", 1, "--json").stdout.splitlines()
    assert [json.loads(line)["repeated"] for line in lines] == [True, True]


@posix
@pytest.mark.parametrize("code", [errno.EINVAL, errno.EIO])
def test_a_disk_that_cannot_flush_a_folder_is_usable_unless_it_fails(tmp_path, monkeypatch, code):
    monkeypatch.setattr("os.fsync", Mock(side_effect=OSError(code, "")))
    with pytest.raises(OSError) if code == errno.EIO else nullcontext():
        flush_folder(tmp_path)


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.texts = set(), [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.links += [value for key, value in attributes if key in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


@posix
def test_the_report_is_whole_and_entrants_text_stays_text_everywhere(azul, script):
    tag, formula = '"></script><marquee>&amp;', "=1+1;@SUM(A1),é"
    bot = script(turn=f"sys.exit({tag!r} + '\\x1b[2J')")
    entrants = [f"bot = '{bot}'\nname = '{tag}'", f"bot = 'greedy'\nname = '{formula}'"]
    entrants += ["bot = 'random'", f"bot = 'random'\nbuild = '''echo '{tag}'; false'''"]
    lines = [f"name = '{tag}'", "seed = 7", "games = 6", "seconds = 120", "startup_seconds = 120"]
    Path("cup.toml").write_text("\n[[entrant]]\n".join(["\n".join(lines), *entrants]), "utf-8")
    done = azul("tournament", "cup.toml", "--out", "out")
    assert "\x1b" not in done.output + Path("out/forfeits.txt").read_text("utf-8")

    page = Page(Path("out/report.html"))
    assert "marquee" not in page.tags
    assert all(link.startswith("data:") for link in page.links)
    assert {tag, formula, f"{tag}\\x1b[2J", "The deals were guessable."} <= set(page.texts)
    sections = ["Standings", "Cross table", "Final scores", "Time use", "First-seat advantage"]
    assert {*sections, "Forfeits"} <= set(page.texts)
    assert any(text.startswith("Watch game") for text in page.texts)

    with Path("out/standings.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row.pop("name") for row in rows] == ["'=1+1;'@SUM(A1),é", "random", tag]
    standings = json.loads(Path("out/standings.json").read_text())["standings"]
    assert rows == [{k: str(v) for k, v in row.items() if k != "name"} for row in standings]
