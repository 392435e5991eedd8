"""With no flag set, a tournament trusts no stranger, leaks nothing and loses nothing."""

import json
import shlex
import shutil
from pathlib import Path

import pytest

from azul.cli.shared.league_terms import LeagueTerms
from azul.games.names import public_name
from azul.match import Clock
from azul.players.entrants.archive import ArchiveLimits
from azul.rules import Rules, read_records
from tests.arena.conftest import PATIENT, by_name, gated, results, stored
from tests.power_cut import disk  # noqa: F401

SHORT = ("--rules", "max_rounds=1", "--workers", 1)


@pytest.fixture
def prowler(script, tmp_path):
    """An entry in `entrants` whose build and whose bot each try to leave a mark outside it."""
    script(start=f"os.system('touch {tmp_path}/ran 2>/dev/null')", name="ada")
    manifest = f'bot = "cmd:python3 -S ada.py"\nbuild = "touch {tmp_path}/built || true"'
    (tmp_path / "ada/bot.toml").write_text(manifest)
    shutil.copytree(tmp_path / "ada", tmp_path / "entrants/eve")
    shutil.make_archive(tmp_path / "zoe", "zip", tmp_path / "ada")
    return lambda: [mark for mark in ("built", "ran") if (tmp_path / mark).exists()]


@pytest.mark.parametrize(
    ("words", "marks"),
    [
        (["entrants", "random"], []),
        pytest.param(["zoe.zip", "random"], [], marks=pytest.mark.slow),
        pytest.param(["entrants", "./ada"], ["built", "ran"], marks=pytest.mark.slow),
        pytest.param(
            ["entrants", "random", "--no-sandbox"], ["built", "ran"], marks=pytest.mark.slow
        ),
    ],
)
def test_zips_and_folders_of_entrants_are_sandboxed(sandbox, tournament, prowler, words, marks):
    summary = tournament(*words, "--games", 2, *SHORT)
    assert set(by_name(summary, "forfeits").values()) == {0}
    assert prowler() == marks


@pytest.mark.slow
def test_every_command_confines_a_zip_or_names_the_flag(sandbox, azul, refusal, prowler):
    azul("match", "zoe.zip", "random", *PATIENT, "--rules", "max_rounds=1")
    assert "--no-sandbox" in refusal("demo", "zoe.zip", "random")
    assert prowler() == []


def test_where_there_is_no_sandbox_one_line_names_the_flag(refusal, prowler, monkeypatch):
    monkeypatch.setenv("PATH", "")
    for command in (("tournament", "entrants", "random"), ("check", "zoe.zip")):
        assert "add --no-sandbox" in refusal(*command)
    assert prowler() == []


def test_a_zip_that_is_repaired_too_late_stays_out_and_calls_for_no_sandbox(tournament, prowler):
    Path("late.zip").write_text("cut short")
    words = ("late.zip", "greedy", "random", "--games", 2, *SHORT)
    first = tournament(*words)
    shutil.copy("zoe.zip", "late.zip")
    assert tournament(*words) == first


def test_beyond_loopback_remote_entrants_need_tls_or_a_proxy(azul, refusal):
    command = ("tournament", "remote:Ada", "random", "--listen", "192.0.2.1:1", "--dry-run")
    assert "--behind-proxy" in refusal(*command)
    azul(*command, "--behind-proxy")


def test_self_play_gives_distinct_games_and_like_bots_are_pointed_out(tournament, azul, script):
    tournament("greedy", "greedy", "--games", 6, *SHORT)
    assert len({tuple(record.entries) for record in read_records("out/games.azul")}) == 6
    azul("tournament", "out", "--verify")
    alike = tournament(script(name="a"), script(name="b"), "--games", 4, *SHORT, out="alike")
    assert alike["repeated_games"] == 2


@pytest.mark.parametrize(
    ("name", "public"),
    [
        ("champion:level=3,seconds=0.1", "champion:level=3,seconds=0.1"),
        ("b:k=sk-FAKE,depth=2,pin=1234", "b:depth=2"),
        ("llm:model=/home/me/q.gguf,max_tokens=9", "llm:model=q.gguf,max_tokens=9"),
        ("Team: the best", "Team: the best"),
    ],
)
def test_a_public_name_has_only_harmless_options(name, public):
    assert public_name(name) == public


def test_no_rival_and_no_record_learns_a_key_or_an_address_from_a_name(azul):
    Path("b.py").touch()
    bot = "./b.py:api_key=sk-1,base_url=http://h:1/v1?a=b,model=qwen:7b,weights=/home/w,c=1.4"
    done = azul("tournament", bot, "random", "--dry-run", "--json")
    assert json.loads(done.stdout)["entrants"] == ["b:model=qwen:7b,c=1.4", "random"]


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("./bot --url https://me:pw@example.com", "bot"),
        ("./bot --token ey.j.abc", "bot"),
        ("env KEY=sk.abc python3 ada.py", "ada"),
        ("python3 -u /home/me/ada.py", "ada"),
    ],
)
def test_a_command_is_not_named_for_a_key_or_an_address(azul, command, name):
    done = azul("tournament", f"cmd:{command}", "random", "--dry-run", "--json")
    assert json.loads(done.stdout)["entrants"] == [name, "random"]


def test_a_log_opens_beside_its_own_game_only(tournament, azul, refusal, script):
    bots = [script(turn="print('hm', file=sys.stderr)", name=name) for name in "ab"]
    tournament(*bots, "--games", 2, "--logs", *SHORT)
    shutil.copy(next(Path("out/private/logs").glob("a-*/1.jsonl")), "log.jsonl")
    command = ("replay", "out/games.azul", "--logs", "log.jsonl", "--html", "game.html", "--game")
    azul(*command, 1)
    assert "from another game" in refusal(*command, 2)


def test_any_game_is_found_without_reading_the_earlier_ones(tournament, azul):
    tournament("random", "greedy", "--games", 12, *SHORT)
    each = azul("replay", "out/games.azul").stdout.splitlines()
    file = Path("out/games.azul")
    file.write_bytes(file.read_bytes().replace(b"deal", b"dale", 1))
    assert [azul("replay", file, "--game", n).stdout.strip() for n in range(2, 13)] == each[1:]
    assert "games.azul:7" in azul("replay", file, "--game", 1, status=1).stderr
    Path("joined.azul").write_bytes(file.read_bytes().replace(b"dale", b"deal") * 2)
    assert azul("replay", "joined.azul", "--game", 14).stdout.strip() == each[1].replace(
        "2:", "14:", 1
    )


def test_an_extension_keeps_the_games_so_far_and_has_deals_that_nobody_knew(tournament, azul):
    first = tournament("random", "greedy", "--games", 2, *SHORT)
    before, secret = results(), Path("out/secret.txt").read_text()
    assert tournament("random", "greedy", "--games", 6, *SHORT)["games"] == 6
    old, new = Path("out/secret.txt").read_text().split()
    assert (results()[:2], f"{old}\n") == (before, secret)
    assert new != old
    assert json.loads(Path("out/standings-after-2.json").read_text()) == first
    azul("tournament", "out", "--publish", "public")
    assert "6 games" in azul("tournament", "public", "--verify").stdout


LATE_THEN_ILLEGAL = """
moves += 1
if moves == 1:
    time.sleep(1.5)
elif moves in (2, 3):
    say("9B1")
    continue
"""


@pytest.mark.slow
@pytest.mark.parametrize(("warnings", "forfeits"), [(3, []), (2, ["illegal_move"])])
def test_warnings_replace_late_and_illegal_moves_until_they_run_out(
    azul, script, warnings, forfeits
):
    bot = script(start="moves = 0", turn=LATE_THEN_ILLEGAL)
    flags = ("--seconds", 1, "--startup-seconds", 120, "--record", "game.azul", "--json")
    game = json.loads(azul("match", bot, "random", "--warnings", warnings, *flags).stdout)
    reasons = ["timeout", "illegal_move", "illegal_move"][:warnings]
    assert [it["reason"] for it in game["warnings"]] == reasons
    assert [it["reason"] for it in game["forfeits"]] == forfeits
    assert b"\nwarning 1 timeout\n" in Path("game.azul").read_bytes()


def test_a_tournament_counts_warnings_and_replays_them(azul, script):
    bot = script(turn="if turn['number'] < 2: say('9B1'); continue")
    Path("cup.toml").write_text(
        f"warnings = 1\n[[entrant]]\nbot = '{bot}'\n[[entrant]]\nbot = 'random'"
    )
    done = azul("tournament", "cup.toml", "--games", 2, *SHORT, *PATIENT, "--out", "out", "--json")
    assert by_name(json.loads(done.stdout), "counts")["bot"] == {"warnings": 2}
    azul("tournament", "out", "--verify")
    again = azul("tournament", "out", "--replay", 1, "--json").stdout.splitlines()
    assert [json.loads(line)["forfeit"] for line in again] == [None, None]


def test_a_forfeit_repeats_at_home_with_the_seed_and_the_memory_that_the_bot_had(azul, script):
    start = "import random; rng = random.Random(message['start']['rngSeed']); total = 0"
    turn = "total += rng.random()\nif total > 4: sys.exit(f'gave up at {total}')"
    game = azul("match", "random", script(start=start, turn=turn), "--seed", 3, *PATIENT, "--json")
    [forfeit] = json.loads(game.stdout)["forfeits"]
    assert json.loads(game.stdout)["secret"] not in forfeit["retry"]
    assert forfeit["stderr"] in azul(*shlex.split(forfeit["retry"])[1:], status=1).stdout


def test_a_program_is_given_its_options_as_arguments(azul, script):
    script(load="assert sys.argv[1:] == ['c=1.4', 'depth=2']")
    Path("bot/bot.toml").write_text('bot = "cmd:python3 -S bot.py"')
    game = azul("match", "./bot:c=1.4,depth=2", "random", *PATIENT, "--json")
    assert json.loads(game.stdout)["forfeits"] == []


@pytest.mark.slow
def test_a_program_that_does_not_know_a_variant_is_left_out_and_a_set_shares_its_specials(
    tournament, azul, script
):
    rules = ("--rules", "factories=special wall=mosaic1 max_rounds=2")
    summary = tournament(script(), "random", "greedy", "--games", 2, *rules, "--workers", 1)
    assert "does not say that it can play" in summary["excluded"][0]["reason"]
    one, other = (record.entries[0] for record in read_records("out/games.azul"))
    assert one == other
    assert any(":" in factory for factory in one)
    azul("tournament", "out", "--verify")
    assert "does not say" in azul("check", script(), *rules, *PATIENT, status=1).stdout


@pytest.mark.slow
def test_a_league_s_terms_hold_where_no_flag_is_given(azul, monkeypatch):
    rules, clock = Rules.parse("house max_rounds=1"), Clock(0, 90, 2)
    terms = LeagueTerms("Cup", 3, rules, clock, 70, 512, 64, 2, (), ArchiveLimits(1, 1))
    monkeypatch.setattr("azul.cli.shared.league_terms.terms_at", lambda link: terms)
    azul(
        "duel", "greedy", "random", "--league", "LINK", "--warnings", 1, "--games", 2, "--out", "o"
    )
    settings = json.loads(Path("o/tournament.json").read_text())["settings"]
    keys = "rules", "seconds", "reserve_seconds", "startup_seconds", "warnings"
    assert [settings[key] for key in keys] == [str(rules), 0, 90, 70, 1]
    azul("match", "greedy", "random", "--league", "LINK", "--record", "game.azul")
    assert next(read_records("game.azul")).rules == rules
    checked = azul("check", "greedy", "--league", "LINK").stdout
    assert "3 seats, house" in checked
    assert "2 seats" not in checked


@pytest.mark.slow
def test_a_power_cut_loses_nothing_that_was_shown(disk, launch, script, eventually, azul):  # noqa: F811
    gate = Path("gate").absolute()
    gated(script, gate, after=6)
    Path("gated/bot.toml").write_text('bot = "cmd:python3 -S gated.py"\nbuild = "echo 1 > table"')
    shutil.make_archive("gated", "zip", "gated")
    command = [
        "tournament",
        "gated.zip",
        script(turn="print(1, file=sys.stderr)"),
        "--games",
        10,
        "--no-sandbox",
    ]
    command += [*PATIENT, *SHORT, "--logs", "--out"]
    watching = (
        "import sys; from azul.cli import main; from azul.cli.rendering import progress\n"
        "progress._Reporter.watch = lambda _, tally: print(tally.games, flush=True)\n"
        "main()"
    )
    run = launch("-c", watching, *command, disk.path / "cups/out")
    shown = next(int(line) for line in run.stdout if int(line) >= 2)
    run.kill()
    run.wait()
    out = disk.cut_power() / "cups/out"
    assert stored(out) >= shown
    gate.touch()
    final = azul(*command, out, "--json").stdout
    out = disk.cut_power() / "cups/out"
    assert json.loads((out / "standings.json").read_text()) == json.loads(final)
    assert len(list(out.glob("private/logs/bot*/*.jsonl"))) == 10
    assert "10 games" in azul("tournament", out, "--verify").stdout
