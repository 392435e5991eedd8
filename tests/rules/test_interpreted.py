"""The same source gives the same games with and without the compiler."""

import subprocess
import sys

import pytest

from azul.rules import COMPILED

PREFER_SOURCE = """
import sys
from importlib.machinery import FileFinder, SourceFileLoader

class PreferSource:
    def find_spec(self, name, path, target=None):
        if name.startswith("azul.rules."):
            return FileFinder(path[0], (SourceFileLoader, [".py"])).find_spec(name)

sys.meta_path.insert(0, PreferSource())
"""
TRANSCRIPT = """
import itertools, pickle
from azul.rules import COMPILED, Game, Record, Rules, secret_from_seed

print(COMPILED)
options = ("lid", "bag"), ("keep", "return"), ("free", "forced"), ("colored", "gray")
variants = [Rules(wall=wall, factories="special") for wall in ("colored", "mosaic1", "mosaic2")]
for number, rules in enumerate([*itertools.starmap(Rules, itertools.product(*options)), *variants]):
    game = Game(2 + number % 3, rules=rules, manual_deals=True)
    record = Record(list("ABCD"[: game.players]), game.rules)
    for turn in itertools.takewhile(lambda _: not game.is_over, itertools.count()):
        if game.round > sum(isinstance(entry, tuple) for entry in record.entries):
            record.entries.append(game.deal_from(secret_from_seed(2**64 - 1 - number)))
        move = next(m for m in game.legal_moves() if m.index == game.random_index(turn - 9))
        if turn % 4 == 0:
            print(game.position(), game.key(), game.preview(move), game.projection(0))
        game.play(move)
        record.entries.append(move)
    print(record, game.winners, Record.parse(str(record)).replay() == game)
    for seed in (0, -5, 2**63, 2**200):
        played = pickle.loads(pickle.dumps(record.start().public_copy(seed)))
        print(played.sample_deal(seed), played.playout(seed), repr(played))
"""


@pytest.mark.skipif(not COMPILED, reason="there is no compiled build to compare with")
def test_compiled_and_interpreted_give_the_same_games():
    compiled, interpreted = (
        subprocess.check_output([sys.executable, "-c", code], text=True).splitlines()
        for code in (TRANSCRIPT, PREFER_SOURCE + TRANSCRIPT)
    )
    assert (compiled[0], interpreted[0]) == ("True", "False")
    assert len(compiled) > 500
    assert compiled[1:] == interpreted[1:]
