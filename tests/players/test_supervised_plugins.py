"""An installed plugin shares the referee's process, yet can lose only its own game."""

import pytest

from azul.games.supervised import GameSupervisor

PLUGIN = """
import os, re, sys, time
import azul

FAULTS = {
    "hang": lambda: re.match("(a+)+b", "a" * 99),  # in C, holding the interpreter's lock
    "abort": os.abort,
    "exit": lambda: os._exit(0),
    "quit": sys.exit,
    "raise": lambda: 1 / 0,
    "none": lambda: None,
    "illegal": lambda: "9B1",
}

class Faulty:
    def __init__(self, fault="raise", when="choose", after=0):
        self.fault, self.when, self.after = FAULTS[fault], when, after

    def start(self, seat, players, rules):
        if self.when == "start":
            self.fault()

    def choose(self, turn):
        if self.when == "choose" and turn.number >= self.after:
            print("about to fail")
            return self.fault()
        return turn.rng.choice(turn.game.legal_moves())

    def finish(self, result):
        if self.when == "finish":
            self.fault()

@azul.hookimpl
def azul_bots():
    return {"faulty": Faulty}
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "faulty.py").write_text(PLUGIN)
    (info := folder / "faulty-1.dist-info").mkdir()
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: faulty\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[azul]\nfaulty = faulty\n")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder))
        yield folder


@pytest.fixture(scope="module")
def table(site):
    with GameSupervisor(startup_seconds=3) as table:
        yield table


@pytest.mark.slow
@pytest.mark.parametrize(
    ("fault", "reason", "stderr"),
    [
        ("raise", "crashed", "ZeroDivisionError"),
        ("quit", "crashed", "SystemExit"),
        ("none", "bad_reply", "returned None"),
        ("illegal", "illegal_move", ""),
        ("abort", "crashed", "about to fail"),
        ("hang", "timeout", "about to fail"),
    ],
)
def test_a_faulty_plugin_forfeits_only_that_game(table, pairing, fault, reason, stderr):
    good = pairing("random", "random")
    bad = pairing("random", f"faulty:fault={fault},after=9", seconds=1)
    before, lost, after = table.play([good, bad, good])
    assert (lost.result.winners, lost.result.forfeits) == ([0], {1: reason})
    assert lost.forfeits[0].turn == sum(lost.moves) == 9
    assert stderr in lost.forfeits[0].stderr
    assert before.record == after.record
    assert not before.forfeits


def test_a_game_goes_on_after_a_kill_as_if_the_plugin_had_only_raised(table, pairing, script):
    remembers = script(
        start="n = 0", turn="n += 1; turn['legalMoves'] = turn['legalMoves'][-n % 3 - 3:]"
    )
    killed, raised = table.play(
        [
            pairing(
                "random", f"faulty:fault={one},after=9", remembers, f"faulty:fault={two},after=40"
            )
            for one, two in (("exit", "abort"), ("raise", "raise"))
        ]
    )
    assert killed.result.forfeits == {1: "crashed", 3: "crashed"}
    assert killed.result.ending == "row_completed"
    assert killed.record.partition("rules")[2] == raised.record.partition("rules")[2]
    assert killed.moves == raised.moves


@pytest.mark.parametrize("fault", ["exit", pytest.param("hang", marks=pytest.mark.slow)])
def test_plugins_that_fail_to_start_forfeit_together(table, pairing, fault):
    [outcome] = table.play([pairing("faulty:when=start", f"faulty:when=start,fault={fault}")])
    assert outcome.result.forfeits == {0: "failed_to_start", 1: "failed_to_start"}
    assert outcome.result.winners == []


def test_a_crash_after_the_game_changes_no_result(table, pairing):
    games = [pairing("random", bot) for bot in ("faulty:when=finish,fault=exit", "random")]
    crashed, plain = table.play(games)
    assert crashed.result == plain.result


def test_a_plugin_missing_from_a_worker_fails_to_start(table, pairing):
    [outcome] = table.play([pairing("random", "nobody")])
    assert "no bot is named nobody" in outcome.forfeits[0].stderr


def test_games_left_unread_do_not_leak_into_the_next_batch(table, pairing):
    unwanted = table.play([pairing("random", "random", seed=seed) for seed in range(50)])
    first = next(unwanted)
    unwanted.close()
    assert [o.record for o in table.play([pairing("random", "random", seed=0)])] == [first.record]


@pytest.mark.slow
def test_an_installed_plugin_plays_in_the_sandbox(site, sandbox, pairing):
    with GameSupervisor(60, sandbox) as table:
        [outcome] = table.play([pairing("faulty:after=9", "random")])
    assert "ZeroDivisionError" in outcome.forfeits[0].stderr
