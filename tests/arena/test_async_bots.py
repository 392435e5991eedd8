"""Bots that wait for a provider: many games at once, outages, counts, and a limit on tokens."""

import json
from pathlib import Path

import pytest

from tests.arena.conftest import by_name, results

SHORT = ("--rules", "max_rounds=1", "--workers", 1, "--startup-seconds", 120, "--seed", 7)
MODEL = """\
import asyncio, os, azul
together = 0

class Model:
    async def choose(self, turn):
        global together
        print("asked", turn.number, *(move for _, move in turn.last_moves))
        {step}
        with open("calls", "a") as calls:
            calls.write("x")
        turn.counts["tokens"] += 10
        return turn.game.legal_moves()[0]

@azul.hookimpl
def azul_bots():
    return {{"model": Model}}
"""


@pytest.fixture
def model(tmp_path):
    def write(*lines):
        (tmp_path / "model.py").write_text(MODEL.format(step="\n        ".join(lines)))
        return "./model.py"

    return write


@pytest.fixture
def play(azul):
    def run(*args, status=0):
        return azul("tournament", *args, "random", *SHORT, "--out", "out", "--json", status=status)

    return run


def moves_of_the_model():
    return sum(game["moves"][game["entrants"].index(0)] for game in results())


def test_many_games_wait_at_once_on_one_core_and_each_keeps_its_own_exchange(model, play):
    bot = model("together += 1", "while together < 4: await asyncio.sleep(0.01)")
    summary = json.loads(play(bot, "--games", 4).stdout)
    tokens = 10 * moves_of_the_model()
    assert by_name(summary, "counts") == {"model": {"tokens": tokens}, "random": {}}
    assert f",{tokens}\n" in Path("out/standings.csv").read_text()
    assert "<th>Tokens</th>" in Path("out/report.html").read_text(encoding="utf-8")
    assert json.loads(Path("out/tournament.json").read_text())["settings"]["async_seconds"] == 600
    [log] = Path("out/private/logs").glob("model-*/2.jsonl")
    moves = Path("out/games.azul").read_text().split("# game 2")[1].split("deal")[1].split()[5:]
    for thought in map(json.loads, log.read_text().splitlines()):
        assert thought["stderr"] == f"asked {thought['turn']} {moves[thought['turn'] - 1]}\n"


@pytest.mark.slow
def test_an_outage_costs_no_game_and_no_move_is_paid_for_twice(model, play):
    bot = model(
        "if turn.number > 3 and os.path.exists('down'): raise azul.Unavailable('429', 0.01)",
    )
    Path("down").touch()
    said = play(bot, "--games", 2, "--patience-seconds", 0.2, status=1).stderr
    assert "model is unavailable: 429. No bot has lost by it, and the same command" in said
    assert Path("calls").read_text()
    Path("down").unlink()
    assert by_name(json.loads(play(bot, "--games", 2).stdout), "forfeits") == {
        "model": 0,
        "random": 0,
    }
    assert len(Path("calls").read_text()) == moves_of_the_model()
    whole = Path("out/games.azul").read_bytes()
    Path("out").rename("interrupted")
    play(bot, "--games", 2)
    assert Path("out/games.azul").read_bytes() == whole


@pytest.mark.slow
def test_a_limit_on_tokens_stops_the_run_and_a_higher_one_goes_on(model, play):
    done = play(model(), "--games", 4, "--max-tokens", 30)
    assert "raise --max-tokens" in done.stderr
    assert not json.loads(done.stdout)["finished"]
    assert len(Path("calls").read_text()) in (3, 4)  # a reply may have been on its way
    assert json.loads(play(model(), "--games", 4, "--max-tokens", 9000).stdout)["finished"]
    assert len(Path("calls").read_text()) == moves_of_the_model()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "reason"),
    [("await asyncio.sleep(600)", "timeout"), ("1 / 0", "crashed"), ("os._exit(3)", "crashed")],
)
def test_its_own_faults_still_forfeit(model, azul, fault, reason):
    done = azul("match", model(fault), "random", "--async-seconds", 1, "--seconds", 1, "--json")
    assert [it["reason"] for it in json.loads(done.stdout)["forfeits"]] == [reason]


UNAVAILABLE_ONCE = """
if turn["number"] == 2 and not globals().get("said"):
    said = True
    say({"unavailable": "busy", "retrySeconds": 0})
    continue
say({"counts": {"retries": 1}})
"""


def test_a_process_can_be_unavailable_and_count_but_not_in_the_sandbox(script, azul, sandbox):
    game = ("match", script(turn=UNAVAILABLE_ONCE), "random", "--rules", "max_rounds=1", "--json")
    trusted, confined = azul(*game), json.loads(azul(*game, "--sandbox").stdout)
    assert "bot is unavailable, so its games wait: busy" in trusted.stderr
    assert json.loads(trusted.stdout)["counts"] == [{"retries": 1}, {}]
    assert (confined["forfeits"][0]["reason"], confined["counts"]) == ("bad_reply", [{}, {}])
