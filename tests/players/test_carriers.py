"""A bot plays the same moves as a plugin, a file, a process and over gRPC."""

import json
import subprocess
import sys

import pytest

from azul import Record, Rules
from azul.games.supervised import GameSupervisor

# It leans on all that a bot is given: its random numbers, the imaginary deals, the start message.
DREAMER = """
import azul
print("a print at import")

class Dreamer:
    def start(self, seat, players, rules):
        self.offset = seat + len(players) + len(str(rules))

    def choose(self, turn):
        print("a print in a turn")
        moves, dream = turn.game.legal_moves(), turn.game.copy()
        while dream.round == turn.game.round and not dream.is_over:
            dream.play(dream.legal_moves()[0])
        luck = "".join(dream.factories).count("R") + turn.rng.randrange(99)
        return moves[(luck + turn.number + self.offset) % len(moves)]

@azul.hookimpl
def azul_bots():
    return {"dreamer": Dreamer}
"""
RULES = "gray max_rounds=3"


@pytest.fixture(scope="module")
def dreamer(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dreamer")
    (folder / "dreamer.py").write_text(DREAMER)
    (info := folder / "dreamer-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: dreamer\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[azul]\ndreamer = dreamer\n")
    return folder / "dreamer.py"


@pytest.fixture(scope="module")
def as_plugin(dreamer, pairing):
    with pytest.MonkeyPatch.context() as patch, GameSupervisor(60) as table:
        patch.setenv("PYTHONPATH", str(dreamer.parent))
        [outcome] = table.play([pairing("random", "dreamer", rules=Rules.parse(RULES))])
    assert not outcome.forfeits
    return Record.parse(outcome.record).entries


def as_process(file):
    return f"cmd:{sys.executable} -m azul bot --stdio {file}"


@pytest.mark.parametrize("carrier", [str, as_process])
def test_a_file_and_a_process_play_as_the_plugin(play, dreamer, as_plugin, carrier):
    outcome = play("random", carrier(dreamer), rules=Rules.parse(RULES))
    assert Record.parse(outcome.record).entries == as_plugin


@pytest.mark.slow
def test_a_sandboxed_file_plays_as_the_plugin(sandbox, pairing, dreamer, as_plugin):
    with GameSupervisor(60, sandbox) as table:
        [outcome] = table.play([pairing("random", str(dreamer), rules=Rules.parse(RULES))])
    assert Record.parse(outcome.record).entries == as_plugin


@pytest.mark.parametrize("carrier", [str, pytest.param(as_process, marks=pytest.mark.slow)])
def test_a_guest_at_a_server_plays_as_the_plugin(
    run_azul, azul_server, azul_client, dreamer, as_plugin, carrier
):
    match = azul_client.create_match(2, seed=7, rules=RULES, bots=["random", None])
    where = ["--server", azul_server.address, "--match", match.id, "--startup-seconds", 60]
    done = run_azul("bot", carrier(dreamer), *where, "--json")
    assert done.returncode == 0, done.stderr
    record = Record.parse(azul_client.get_record(match.id))
    assert record.entries == as_plugin
    assert json.loads(done.stdout)["scores"] == record.replay().scores


def test_files_of_different_authors_share_nothing(play, tmp_path):
    bots = []
    for author in ("ada", "grace"):
        (tmp_path / author).mkdir()
        (tmp_path / author / "helper.py").write_text(f"AUTHOR = {author!r}")
        check = (
            f"import helper, random; assert helper.AUTHOR == {author!r}; del random.Random.choice"
        )
        (tmp_path / author / "bot.py").write_text(f"{check}\n{DREAMER}")
        bots.append(str(tmp_path / author / "bot.py"))
    assert play(*bots, "random").forfeits == []


def test_stdio_answers_input_that_is_no_message_with_one_line():
    command = [sys.executable, "-m", "azul", "bot", "--stdio", "random"]
    done = subprocess.run(command, input='{"news":{}}\n\nhello\n', capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.startswith("Error: stdin must carry one JSON message a line")
