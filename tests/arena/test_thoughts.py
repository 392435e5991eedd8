"""What a tournament keeps of its bots' thoughts, and what it shows to whom."""

import json
import shutil
from pathlib import Path

import pytest

from tests.arena.conftest import PATIENT, results

SHORT = ("--rules", "max_rounds=1", "--workers", 1)
THINKS = """
print("{word}", turn["number"], "x" * {padding}, file=sys.stderr, flush=True)
say({{"answer": {{"move": turn["legalMoves"][{pick}], "value": 1.5, "note": "{word}'s plan"}}}})
continue
"""


@pytest.fixture
def thinker(script):
    def write(word, padding=0, pick=0):
        return script(turn=THINKS.format(word=word, padding=padding, pick=pick), name=word)

    return write


def log(name, game):
    [path] = Path("out/private/logs").glob(f"{name}-*/{game}.jsonl")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def test_each_entrant_s_log_has_its_own_moves_and_keeps_to_its_size(tournament, thinker):
    tournament(thinker("ada"), thinker("bob", 5000), "--games", 2, "--log-kb", 1, *SHORT)
    for game in results():
        seat = game["entrants"].index(0)
        ada, bob = log("ada", game["game"]), log("bob", game["game"])
        assert len(ada) == game["moves"][seat]
        for line in ada:
            assert (line["seat"], line["value"], line["note"]) == (seat, 1.5, "ada's plan")
            assert line["stderr"].split() == ["ada", str(line["turn"])]
        assert 700 < sum(len(line["stderr"] + line["note"]) for line in bob) <= 1024


def test_a_game_that_is_played_again_keeps_no_log_of_its_first_try(azul, refusal, thinker):
    duel = ("duel", thinker("ada"), "random", "--games", 2, *SHORT, *PATIENT)
    assert "add --out" in refusal(*duel, "--logs")
    assert "at most 1 MB" in azul(*duel, "--logs", "--out", "out").stderr
    assert log("ada", 2)
    Path("out/secret.txt").unlink()
    Path("out/results.jsonl").write_text(json.dumps(results()[0]) + "\n")
    azul(*duel, "--out", "out")
    assert [path.name for path in Path("out/private/logs").glob("*/*")] == ["1.jsonl"]


def test_any_game_can_be_replayed_and_shows_where_a_bot_now_differs(azul, tournament, thinker):
    tournament(thinker("ada"), "random", "--games", 2, "--logs", *SHORT)
    ada, rival = map(
        json.loads, azul("tournament", "out", "--replay", 1, "--json").stdout.splitlines()
    )
    assert (ada["repeated"], rival["repeated"], ada["forfeit"]) == (True, True, None)
    assert [len(ada["moves"]), len(rival["moves"])] == results()[0]["moves"]
    assert [it | {"game": log("ada", 1)[0]["game"]} for it in ada["thoughts"]] == log("ada", 1)
    thinker("ada", pick=-1)
    done = azul("tournament", "out", "--replay", 1)
    first = ada["moves"][0]["move"]
    assert f"where the record has {first}\n[ada, move 1] ada 0" in done.stdout
    assert "ada chose another move in" in done.stdout
    assert "random chose the same move in each" in done.stdout
    assert "ada.py has changed" in done.stderr
    assert "1.jsonl" in done.stderr


def test_a_published_copy_verifies_and_holds_nothing_private(
    azul, refusal, thinker, script, tmp_path
):
    clumsy = script(turn="print('hunter2', file=sys.stderr); say('hunter2')", name="bob")
    entrants = [f"bot = '{thinker('ada')} hunter2'", f"bot = '{clumsy}'", "bot = 'random'"]
    entrants.append("bot = 'cmd:./eve'\nbuild = 'echo hunter2; false'")
    Path("cup.toml").write_text("\n[[entrant]]\n".join(["logs = true\ngames = 6", *entrants]))
    summary = json.loads(
        azul("tournament", "cup.toml", *SHORT, *PATIENT, "--out", "out", "--json").stdout
    )
    assert "hunter2" in Path("out/report.html").read_text(encoding="utf-8")

    azul("tournament", "out", "--publish", tmp_path / "site/cup")
    for path in Path("site/cup").iterdir():
        text = path.read_text(encoding="utf-8")
        assert [word for word in ("hunter2", "s plan", str(tmp_path)) if word in text] == []
    assert Path("site/cup/games.azul").read_bytes() == Path("out/games.azul").read_bytes()
    assert "bob forfeited (bad_reply)" in Path("site/cup/forfeits.txt").read_text()
    assert "new or empty folder" in refusal("tournament", "out", "--publish", "site")

    Path("out/secret.txt").unlink()
    assert "not over" in refusal("tournament", "out", "--publish", "early")
    shutil.rmtree("out")
    assert "6 games" in azul("tournament", "site/cup", "--verify").stdout
    public = json.loads(azul("tournament", "site/cup", "--json").stdout)
    assert public["standings"] == summary["standings"]
    assert [entry["name"] for entry in public["excluded"]] == ["eve"]
    assert "no bots to run" in refusal("tournament", "site/cup", "--replay", 1)
    assert "published copy" in refusal("tournament", "cup.toml", "--out", "site/cup")


def test_ask_finds_the_random_seed_of_a_tournament_s_game(tournament, azul):
    tournament("random", "random", "--games", 4)
    question = "--game", 3, "--move", 30, "--startup-seconds", 120, "--json"
    done = azul("ask", "random", "out/games.azul", *question)
    asked = json.loads(done.stdout)
    assert (asked["move"], done.stderr) == (asked["played"], "")
    Path("copy.azul").write_bytes(Path("out/games.azul").read_bytes())
    assert "another random seed" in azul("ask", "random", "copy.azul", *question).stderr
