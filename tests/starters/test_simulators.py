"""The simulator, the search and the flags of each starter that is a program of its own."""

import json
import subprocess
from itertools import product
from pathlib import Path

import pytest
from click.testing import CliRunner

from azul import Game, Move, Rules
from azul.cli.commands import vectors as vectors_command
from azul.players.entrants.build import build
from azul.players.entrants.entrant import Entrant
from azul.starters import create
from azul.wire.conversation import start_of
from azul.wire.json_lines import check_ready, line_of, turn_line
from tests.rules.helpers import ALL_RULES, board, game_at
from tests.starters.programs import TOOLS, require

pytestmark = pytest.mark.slow

VARIANT = "mosaic1 factories=special bonuses=1/2/3"
CLIENTS = Path(__file__).parents[2] / "clients"
NODE_MODULES = CLIENTS / "typescript/node_modules"  # has the compiler and the linter
LINTERS = {
    "typescript": [
        f"make --silent -C {CLIENTS} typescript/node_modules",
        f"{NODE_MODULES}/.bin/tsc --noEmit --noUnusedLocals --typeRoots {NODE_MODULES}/@types",
        f"{NODE_MODULES}/.bin/biome check --indent-style=space --line-width=100 src build.mjs",
    ],
    "go": ["go vet .", "! gofmt -l . | grep ."],
    "java": ["javac -Xlint:all -Werror -d build src/*.java"],
    "rust": ["cargo fmt --check", "cargo clippy --offline -- -D warnings"],
    "cpp": ["c++ -std=c++17 -Wall -Wextra -Wpedantic -Werror -fsyntax-only *.cpp"],
}


class Program:
    def __init__(self, folder, language):
        create(folder, language)
        self.folder, self.language = folder, language
        self.entrant = Entrant.from_folder(folder)
        build(self.entrant, None)

    def run(self, flags, text=""):
        command = [*self.entrant.spec.argv, *flags.split()]
        return subprocess.run(command, cwd=self.folder, input=text, capture_output=True, text=True)

    def search(self, *turns, flags="--search"):
        """Its answers. Each turn is a game, a seed and the seconds, and comes after a start."""
        lines = [
            line_of(start_of(0, ['"turn":{'], game.rules, seed)).decode()
            + turn_line(game, 3, seconds).decode()
            for game, seed, seconds in turns
        ]
        done = self.run(flags, "".join(lines))
        assert done.returncode == 0, done.stderr
        check_ready(done.stdout.splitlines()[0].encode(), Rules.parse(VARIANT))
        return [json.loads(line)["answer"] for line in done.stdout.splitlines()[1::2]]


@pytest.fixture(scope="module", params=TOOLS)
def program(request, tmp_path_factory):
    require(request.param)
    return Program(tmp_path_factory.mktemp(request.param) / "ada", request.param)


def vectors(*flags):
    done = CliRunner().invoke(vectors_command.command, list(map(str, flags)))
    assert done.exit_code == 0, done.output
    return done.stdout


@pytest.fixture(scope="module")
def all_vectors():
    """A game and the rare cases for each mix of options, with the numbers of seats in turn."""
    flags = "--games", 1, "--depth", 1
    every = [
        vectors(*flags, "--rules", rules, "--players", 2 + number % 3, "--seed", number)
        for number, rules in enumerate(ALL_RULES)
    ]
    rare = [
        line
        for rules in ALL_RULES
        for seats in ([2, 3] if rules.factories == "special" else [2])
        for line in vectors(*flags, "--rules", rules, "--players", seats).splitlines(keepends=True)
        if '"game 1"' not in line
    ]
    return "".join([*every, *rare, vectors("--games", 1, "--rules", "max_rounds=2")])


def test_the_simulator_agrees_with_the_rules_under_every_option(program, all_vectors):
    done = program.run("--vectors", all_vectors.replace("\n", "\r\n") + "\n")
    count = all_vectors.count("\n")
    assert (done.returncode, done.stdout.strip()) == (0, f"{count} vectors agree"), done.stderr


def test_each_kind_of_difference_is_found_and_named(program):
    lines = vectors("--games", 1, "--players", 2, "--rules", "max_rounds=1").splitlines()
    before, drafting, *_, over = [line for line in lines if '"game 1"' in line]
    first_move = json.dumps(json.loads(drafting)["moves"][0])
    for line, old, new, says in [
        (drafting, first_move + ", ", "", "the legal moves"),
        (drafting, first_move, first_move.replace(" 0:", " 1:"), "after 1"),
        (drafting, '"counts": [', '"counts": [1', "sequences of length 1"),
        (before, " draft 1 1 ", " draft 1 1 B", "a deal"),
        (over, '"winners": [', '"winners": [3, ', "the winners"),
        (over, "round_limit", "no_tiles", "the ending"),
    ]:
        done = program.run("--vectors", f"{before}\n{line.replace(old, new)}\n")
        assert done.returncode == 1
        assert "Vector 2 differs" in done.stderr
        assert says in done.stderr
    assert program.run("--vectors", "no vector\n").returncode == 1


def test_the_search_takes_the_move_that_wins_and_tells_its_lead(program):
    mine = board("- - - RRR WWWW", ".YRKW .BYR. .WBY. ..WB. ..K..", score=2)
    game = game_at(mine, board("", "BYRK. ..Y..", score=14), center="B*", round=5)
    game = Game.from_position(game.position().replace("official", "official,max_rounds=5"))
    [answer] = program.search((game, 1, None))
    assert answer == {"turn": 3, "move": "CB1", "value": 1, "note": "10000 playouts"}


def test_the_search_repeats_on_a_seed_and_uses_all_64_bits_of_it(program):
    game = Game(seed=1, rules=Rules.parse("max_rounds=1"))
    seeds = [5, 5, 5 + 2**32, 5 + 2**53, 5 + 2**63]
    values = [answer["value"] for answer in program.search(*[(game, s, None) for s in seeds])]
    assert values[0] == values[1]
    assert len(set(values)) == 4


def test_without_time_the_search_makes_one_playout_and_a_legal_move(program):
    games = [
        Game(players, seed=1, rules=Rules.parse(rules))
        for players, rules in product([2, 3, 4], ["official", "house wall=gray", VARIANT])
    ]
    for game, answer in zip(games, program.search(*[(g, 1, 1e-9) for g in games]), strict=True):
        assert answer["note"] == "1 playouts"
        assert Move.parse(answer["move"]) in game.legal_moves()


def test_an_option_is_read_and_a_wrong_one_is_named(program):
    turn = game_at(factories="B RRR"), 1, None
    moves = [program.search(turn, flags=it)[0]["move"] for it in ("", "c=1.4 fill=-9")]
    assert moves == ["2R3", "2R4"]
    for wrong in ("depth=3", "fill=high", "fill"):
        done = program.run(wrong)
        assert (done.returncode, f"{wrong} is not NAME=NUMBER" in done.stderr) == (2, True)


def test_the_linters_find_nothing(program):
    for line in LINTERS[program.language]:
        done = subprocess.run(line, shell=True, cwd=program.folder, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
