"""Which games a report holds. clients/web/tests/report.test.js watches them."""

import html
import json
import re
import shlex
from pathlib import Path

from azul.arena.report import games

FIELD = ("random", "greedy", "champion:nodes=1", "--games", 12, "--seed", 7)


def held():
    report = Path("out/report.html").read_text("utf-8")
    packed = json.loads(re.search(r'id="azul-games">(.*?)</script>', report)[1])["games"]
    return report, sorted(map(int, packed))


def test_a_report_holds_every_game(tournament):
    tournament(*FIELD)
    report, numbers = held()
    assert numbers == list(range(1, 13))
    assert "Every game can be watched" in report


def test_a_huge_report_holds_a_game_of_each_pair_and_says_how_to_open_the_rest(
    azul, tournament, monkeypatch
):
    monkeypatch.setattr(games, "HELD", 3)
    monkeypatch.setattr("azul.arena.results.tally.SAMPLE_GAMES", 1)
    tournament(*FIELD)
    report, numbers = held()
    results = [json.loads(line) for line in Path("out/results.jsonl").read_text().splitlines()]
    assert len({frozenset(results[number - 1]["entrants"]) for number in numbers}) == 3
    assert f"holds {len(numbers)} of the 12 games" in report

    command = html.unescape(
        re.search(r"To watch any other, run <code>azul (.*?)</code>", report)[1]
    )
    azul(*shlex.split(command.replace("--game N", "--game 12")))
    assert Path("game.html").exists()
