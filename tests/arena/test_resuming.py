"""An interrupted tournament goes on where it stopped, and only if it is still the same one."""

import json
import signal
import stat
from pathlib import Path

import pytest

from tests.arena.conftest import PATIENT, gated, repeatable, results, stored


@pytest.mark.slow
@pytest.mark.parametrize(("name", "format"), [("SIGINT", "round-robin"), ("SIGKILL", "swiss")])
def test_a_stopped_run_leaves_no_process_hides_its_secret_and_resumes(
    azul, refusal, launch, script, running, eventually, tmp_path, name, format
):
    number = getattr(signal, name)
    bots = [gated(script, tmp_path / "gate", after=5), "greedy", "random", "random"]
    command = ["tournament", *bots, *PATIENT, "--games", 48, "--seed", 7, "--format", format]
    run = launch("-m", "azul", *command, "--workers", 1, "--out", "out")
    eventually(lambda: Path("gate.reached").exists() and stored("out"))
    assert "another run" in refusal(*command, "--out", "out")
    assert running(tmp_path / "gated").keys() > {run.pid}
    run.send_signal(number)
    assert run.wait() == (130 if number == signal.SIGINT else -number)
    eventually(lambda: not running(tmp_path / "gated"))

    so_far = json.loads(azul("tournament", "out", "--json").stdout)
    assert (0 < so_far["games"] < 48, so_far["finished"]) == (True, False)
    assert "not published" in refusal("tournament", "out", "--verify")
    secret = json.loads(Path("out/private/secret.json").read_text())
    assert stat.S_IMODE(Path("out/private").stat().st_mode) == 0o700
    assert not [p for p in Path("out").iterdir() if p.is_file() and secret in p.read_text()]

    before = results()
    Path("gate").touch()
    assert f"{len(before)} games are stored already" in azul(*command, "--out", "out").stderr
    assert results()[: len(before)] == before
    assert Path("out/secret.txt").read_text().strip() == secret
    azul(*command, "--out", "whole")
    assert repeatable("out") == repeatable("whole")


@pytest.mark.slow
def test_a_write_that_was_cut_short_loses_no_game_and_counts_none_twice(tournament):
    command = ("greedy", "random", "--games", 20, "--workers", 1)
    tournament(*command)
    whole = repeatable("out")
    for name, share in (("results.jsonl", 0.47), ("games.azul", 0.31), ("results.jsonl", 0)):
        Path("out/secret.txt").unlink()
        data = Path("out", name).read_bytes()
        Path("out", name).write_bytes(data[: int(share * len(data))])
        tournament(*command)
        assert repeatable("out") == whole
        assert [game["game"] for game in results()] == list(range(1, 21))


def test_the_same_command_finds_its_folder_and_plays_nothing_twice(azul, tmp_path):
    command = ("tournament", "greedy", "random", *PATIENT, "--games", 2, "--workers", 1)
    azul(*command)
    [folder] = tmp_path.iterdir()
    before = results(folder)
    azul(*command)
    assert (list(tmp_path.iterdir()), results(folder)) == ([folder], before)


def test_it_refuses_to_resume_with_other_entrants_or_settings(azul, refusal, script, tmp_path):
    bot = script(load="import helper")
    (helper := tmp_path / "bot" / "helper.py").write_text("")
    flags = [*PATIENT, "--games", 12, "--out", "out", "--workers", 1]
    same = ["tournament", bot, "greedy", "random", *flags, "--seed", 7]
    azul(*same)
    before = results()
    for command, says in (
        ([*same, "random"], "random-2 was not in it"),
        (["tournament", bot, "greedy", *flags, "--seed", 7], "random is missing now"),
        (["tournament", "greedy", bot, "random", *flags, "--seed", 7], "another order"),
        (["tournament", f"{bot} -x", *same[2:]], "the bot of bot was"),
        (same[:-2], "started with a seed"),
        ([*same, "--seed", 8], "its seed was another"),
        ([*same, "--games", 6], "games was 12, and is now 6"),
        ([*same, "--warnings", 1], "warnings was null, and is now 1"),
        ([*same, "--seconds", 3], "seconds was 120.0, and is now 3.0"),
        ([*same, "--rules", "house"], 'rules was "official"'),
    ):
        assert says in refusal(*command)
    helper.write_text("DEPTH = 2")
    assert "helper.py has changed" in refusal(*same)
    helper.write_text("")
    azul(*same)
    assert results() == before
