"""When hosted bots are overloaded, they think less, questions go first, and new matches wait."""

import pytest

from azul.rules import Game
from tests.service.support import Wire, reason_of, until


@pytest.fixture
def gate(tmp_path):
    return tmp_path / "gate"


@pytest.fixture
def crowded(start_azul_server, unruly_env, gate):
    """Starts a server whose one worker is held at the gate, with more moves queued behind it."""

    def start(bot, matches, limit):
        flags = ["--workers", 1, "--max-think-seconds", 600, "--max-bot-wait-seconds", limit]
        wire = Wire(start_azul_server(*flags, env=unruly_env))
        first = wire.start(seats=[{"bot": bot}])
        until(gate.with_suffix(".reached").exists)
        return wire, [first, *(wire.start(seats=[{"bot": bot}]) for _ in range(matches - 1))]

    return start


def test_bots_think_less_while_many_wait_and_are_served_in_turn(crowded, gate, tmp_path):
    diary = tmp_path / "diary"
    wire, tables = crowded(f"unruly:gate={gate},diary={diary}", 21, limit=0)
    gate.touch()
    until(lambda: wire.get(tables[-1]).turn == 1)
    assert all(wire.get(table).turn == 1 for table in tables)
    allowed = list(map(float, diary.read_text().split()))
    assert allowed == pytest.approx([600, *(1 / behind for behind in range(19, 0, -1)), 600])


@pytest.mark.slow
def test_a_hint_and_a_new_specification_do_not_wait_for_the_backlog(crowded, gate):
    wire, tables = crowded(f"unruly:gate={gate},seconds=0.5", 40, limit=0)
    hint = wire.future("Analyze", position=Game(seed=1).position(), bot="unruly")
    created = wire.future("CreateMatch", seats=[{}, {"bot": "unruly:seconds=0"}])
    gate.touch()
    assert hint.result().candidates[0].value == 0.05  # this analyst's value is its time
    assert created.result().match.seats[1].bot
    assert wire.get(tables[-1]).turn == 0


def test_past_the_limit_only_matches_with_a_bot_are_refused_until_the_queue_clears(crowded, gate):
    bot = f"unruly:gate={gate}"
    wire, _ = crowded(bot, 2, limit=0.2)

    def refusal(spec):
        return wire.future("CreateMatch", seats=[{}, {"bot": spec}]).exception()

    error = until(lambda: refusal(bot))
    assert reason_of(error) == "TOO_MANY_MATCHES"
    assert "overloaded" in error.details()
    assert reason_of(refusal("unruly:seconds=0")) == "TOO_MANY_MATCHES"  # and no worker is asked
    assert wire.start().id
    gate.touch()
    until(lambda: refusal(bot) is None)
