"""A Python bot behaves as `python bot.py` would in its own folder, however it is run."""

import copy
import json
import os
import pickle

import pytest

from azul import Game, Rules
from azul.players.loader import load_seat
from azul.players.plugins.spec import SpecError
from azul.players.seats.seat import Seating

AT_HOME = """
import queue, random, strategy
assert queue.MINE and random.random and sys.argv == [__file__] and __name__ != "__main__"
assert sys.path[0] == os.getcwd() and strategy.NAME == open("name.txt").read()
class Model: pass
assert __import__("pickle").loads(b"c__main__\\nModel\\n.") is Model
"""


@pytest.fixture
def homely(plugin):
    def write(name):
        files = {"strategy_py": f"NAME = {name!r}", "name_txt": name, "queue_py": "MINE = True"}
        rival = "raise SystemExit('a rival was imported')\ndef azul_bots(): ..."
        return plugin(load=AT_HOME, name=name, random_py=rival, **files)

    return write


def play_on(player, game, moves, first=0):
    for number in range(first, first + moves):
        game.play(player.choose(game, number, None)[0])
    return game.position()


def test_two_bots_keep_their_own_files_and_modules(homely):
    game = Game(2, seed=7)
    players = load_seat(f"{homely('old')}:pick=1"), load_seat(f"{homely('new') / 'bot.py'}")
    for seat, player in enumerate(players):
        player.start(Seating(seat, ["A", "B"], Rules(), 1), 60)
    assert [player.choose(game, 0, None)[0] for player in players] == game.legal_moves()[1::-1]


@pytest.mark.slow
def test_every_command_takes_a_folder_with_options(run_azul, homely):
    old, new = f"{homely('old')}:pick=1", homely("new") / "bot.py"
    game = (old, new, "--seed", 7, "--rules", "max_rounds=2", "--json")
    match = json.loads(run_azul("match", *game, "--startup-seconds", 60).stdout)
    assert match["forfeits"] == []
    assert json.loads(run_azul("demo", *game).stdout)["scores"] == match["scores"]
    assert run_azul("bot", old, "--stdio", input="").returncode == 0
    start = Game(2, seed=7)
    for command in (("analyze", "--bot", old), ("ask", old, "--startup-seconds", 60)):
        done = run_azul(*command, start.position(), "--json")
        assert f'"{start.legal_moves()[1]}"' in done.stdout, done.stderr


@pytest.mark.parametrize(
    ("load", "options", "says"),
    [("", ":depth=1", "no option 'depth'"), ("1 / 0", "", "ZeroDivisionError")],
)
def test_a_mistake_shows_when_the_bot_is_loaded(plugin, load, options, says):
    with pytest.raises(SpecError, match=says):
        load_seat(f"{plugin(load=load)}{options}")


@pytest.mark.parametrize("bot", ["champion:nodes=50", "mcts:nodes=20", "random", "file"])
def test_a_player_that_is_copied_in_mid_game_plays_on_alike(plugin, bot):
    if bot == "file":
        bot = str(plugin(turn="self.pick += turn.rng.randrange(9) + self.moves"))
    player, game = load_seat(bot), Game(2, seed=7)
    player.start(Seating(0, ["A", "B"], Rules(), 1), 60)
    play_on(player, game, 3)
    twins = copy.deepcopy(player), pickle.loads(pickle.dumps(player)), player
    assert len({play_on(twin, game.copy(), 4, first=3) for twin in twins}) == 1


def test_an_edit_within_the_same_second_is_seen(plugin, monkeypatch):
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)
    file = plugin(load="assert 1") / "bot.py"
    load_seat(str(file)).close()
    before = file.stat()
    file.write_text(file.read_text().replace("assert 1", "assert 0"))
    os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(SpecError, match="AssertionError"):
        load_seat(str(file))
