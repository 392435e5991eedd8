"""`azul tournament` from its arguments to its folder."""

import hashlib
import hmac
import json
import os
import shlex
from contextlib import suppress
from pathlib import Path

import pytest

from azul.rules import read_records
from tests.arena.conftest import PATIENT, by_name, repeatable, results
from tests.players.conftest import posix


@pytest.mark.slow
@pytest.mark.parametrize(
    "flags",
    [
        "--games 200",
        "--games 90 --seats 3 --format swiss --rounds 3 --rules gray",
        "--games 64 --seats 4 --format gauntlet --rules house",
    ],
)
def test_a_seed_gives_the_same_games_with_any_number_of_workers(tournament, azul, flags):
    bots = ["greedy", *["random"] * 4, "--seed", 7, *flags.split()]
    summary = tournament(*bots, "--workers", 1, out="one")
    assert summary == tournament(*bots, "--workers", 3, out="three")
    assert repeatable("one") == repeatable("three")
    assert summary["standings"][0]["name"] == "greedy"
    assert summary["games"] == len(list(read_records("one/games.azul"))) == int(flags.split()[1])
    assert json.loads(azul("tournament", "one", "--verify", "--json").stdout)["deals"] > 200


def test_the_secret_is_random_and_anyone_can_redo_the_deals_from_it(tournament):
    for out in ("a", "b"):
        tournament("random", "greedy", "--games", 4, "--workers", 1, out=out)
    secret = bytes.fromhex(Path("a/secret.txt").read_text())
    assert secret != bytes.fromhex(Path("b/secret.txt").read_text())
    manifest = json.loads(Path("a/tournament.json").read_text())
    assert (manifest["secret_hash"], manifest["seeded"]) == (
        hashlib.sha256(secret).hexdigest(),
        False,
    )
    assert "guessable" not in Path("a/report.html").read_text()
    for number, record in enumerate(read_records("a/games.azul")):
        game = record.start()
        game.deal_from(hmac.digest(secret, f"set/{number // 2 + 1}".encode(), "sha256"))
        assert game.factories == record.entries[0]


@posix
def test_a_folder_of_entrants_ends_well_though_most_are_broken(azul, tmp_path):
    azul("new-bot", "entrants/ada")
    for name, text in {
        "unbuilt/bot.toml": 'bot = "cmd:./bot"\nbuild = "echo no compiler; exit 3"',
        "absent/bot.toml": 'bot = "cmd:./bot"',
        "garbled/bot.toml": "bot =",
        "homeless/bot.toml": 'bot = "~nobody-at-all/bot.py"',
        "long/bot.toml": f'bot = "{"x" * 300}.py"',
        "ada.py/README": "",
        "typo/README": "",
        "typo.py": "def (",
        "late.rar": "",
        "notes.txt": "",
    }.items():
        (path := tmp_path / "entrants" / name).parent.mkdir(exist_ok=True)
        path.write_text(text)
    Path("entrants/loop.py").symlink_to("loop.py")
    done = azul(
        "tournament", "entrants", *PATIENT, "--games", 6, "--out", "out", "--json", "--no-sandbox"
    )
    summary = json.loads(done.stdout)
    assert by_name(summary, "forfeits") == {"ada": 0, "absent": 4, "typo": 4}
    assert by_name(summary, "wins") == {"ada": 4, "absent": 0, "typo": 0}
    excluded = {entry["name"]: entry["reason"] for entry in summary["excluded"]}
    assert set(excluded) == {"unbuilt", "garbled", "homeless", "long", "typo-2", "ada.py", "loop"}
    assert "no compiler" in excluded["unbuilt"]
    assert "status 3; it said no compiler\n" in done.stderr
    assert "left out: late.rar\n" in done.stderr
    assert "unbuilt" in done.stderr.partition("\nExcluded")[2].splitlines()[0]
    assert "SyntaxError" in Path("out/forfeits.txt").read_text()
    azul("tournament", "out", "--verify")


def test_a_forfeit_is_reported_with_commands_that_repeat_it(tournament, azul, script):
    bot = script(turn="if turn['state']['round'] == 2: sys.exit('out of ideas')")
    summary = tournament("random", bot, "--games", 2, "--workers", 1)
    assert by_name(summary, "forfeits") == {"random": 0, "bot": 2}
    heading, *lines = Path("out/forfeits.txt").read_text().split("\n\n")[0].splitlines()
    facts = dict(line.strip().split(": ", 1) for line in lines)
    assert heading == "game 1: bot forfeited (crashed): it exited with status 1"
    assert facts["stderr"] == "out of ideas"
    replay, retry = (shlex.split(facts[k].replace(os.sep, "/"))[1:] for k in ("replay", "retry"))
    again = json.loads(azul(*replay, "--json").stdout)
    assert "that played" not in azul("tournament", "out", "--replay", 1).stderr
    assert (again["repeated"], again["forfeit"]["position"]) == (True, facts["position"])
    assert "out of ideas" in azul(*retry, status=1).stdout
    script()
    done = azul("tournament", "out", "--replay", 1)
    assert "This time it did not" in done.stdout
    assert "stderr: out of ideas" in done.stdout
    assert f"not the bot that played: the file bot{os.sep}bot.py has changed" in done.stderr


@pytest.mark.parametrize(
    ("claims", "names"),
    [
        ({"ada": "mybot", "grace": "mybot"}, ["ada", "grace"]),
        ({"ada": "grace", "grace": "grace"}, ["ada", "grace"]),
        ({"ada": "Grace!", "grace": "Hopper"}, ["ada", "Hopper"]),
        ({"ada": "Random", "grace": "Hopper"}, ["ada", "Hopper"]),
        ({"ada": "Lovelace", "grace": "Hopper"}, ["Lovelace", "Hopper"]),
    ],
)
def test_no_entry_can_take_the_name_of_another(azul, claims, names):
    for folder, name in claims.items():
        Path("entrants", folder).mkdir(parents=True)
        Path("entrants", folder, "bot.toml").write_text(f'name = "{name}"\nbot = "cmd:./bot"')
    done = azul("tournament", "entrants", "random", "random", "--dry-run", "--json")
    assert json.loads(done.stdout)["entrants"] == [*names, "random", "random-2"]
    assert done.stderr.count("is taken") == sum(map(str.__ne__, claims.values(), names))


def test_an_entry_that_is_only_an_installed_bot_is_pointed_out(azul, tmp_path):
    (manifest := tmp_path / "entrants/eve/bot.toml").parent.mkdir(parents=True)
    manifest.write_text('bot = "champion"')
    Path("cup.toml").write_text('[[entrant]]\nfolder = "entrants"\n[[entrant]]\nbot = "random"')
    for words in (["entrants", "random"], ["entrants/eve", "random"], ["cup.toml"]):
        notes = azul("tournament", *words, "--dry-run").stderr
        assert notes == f"note: eve is the installed bot champion, as {manifest} says\n"


def test_the_report_holds_a_late_forfeit_too(tournament, script):
    tournament("random", script(turn="sys.exit()"), "--games", 8, "--workers", 1)
    report = Path("out/report.html").read_text()
    assert [n for n in range(1, 9) if f"Watch game {n}<" not in report] == []


def test_a_run_announces_its_hash(azul):
    done = azul("tournament", "random", "random", *PATIENT, "--games", 2, "--out", "out")
    assert json.loads(Path("out/tournament.json").read_text())["secret_hash"] in done.stderr


@pytest.mark.slow
def test_no_sandboxed_bot_or_build_can_read_the_secret(sandbox, tournament, script, tmp_path):
    """The output folder and the tournament file, with its seed, lie in the bot's own folder."""
    look = (
        "print(os.listdir('out'), os.path.isfile('cup.toml'), end='', file=sys.stderr); sys.exit()"
    )
    script(start=look)
    (file := tmp_path / "bot" / "cup.toml").write_text("""
        sandbox = true
        seed = 7
        [[entrant]]
        bot = "cmd:python3 bot.py"
        build = "ls out > seen; cat cup.toml >> seen; true"
        [[entrant]]
        bot = "random"
    """)
    tournament(file, "--games", 2, "--workers", 1, out="bot/out")
    assert {game["forfeits"][0]["stderr"] for game in results("bot/out")} == {"[] False"}
    assert Path("bot/seen").read_text() == ""


@posix
def test_a_terminal_shows_a_bar_with_live_standings(launch):
    ours, theirs = os.openpty()
    command = ["-m", "azul", "tournament", "greedy", "random", *PATIENT, "--games=20", "--seed=1"]
    run = launch(*command, stderr=theirs, env=os.environ | {"TERM": "xterm", "NO_COLOR": "1"})
    os.close(theirs)
    shown = b""
    with os.fdopen(ours, "rb", buffering=0) as terminal, suppress(OSError):
        while data := terminal.read(4096):
            shown += data
    assert b"0/20" in shown
    assert b"1. greedy" in shown
    assert run.stdout.read().splitlines()[1].split()[:2] == ["1", "greedy"]


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("greedy", "2 seats need from 2 to 1000 entrants, not 1"),
        ("greedy gredy", "did you mean greedy"),
        ("greedy ./none.py", "no such file"),
        ("greedy none.toml", "not both"),
        ("none.toml", "No such file"),
        ("greedy random --games 4 --games-per-pair 4", "not both"),
        ("greedy random --rounds 3", "only the swiss"),
        ("greedy random --increment-seconds 1", "needs a reserve"),
        ("greedy random --memory-mb 100", "need --sandbox"),
        ("greedy random --listen 127.0.0.1:0", "for remote entrants"),
        ("greedy remote:Ada --listen 50051", "HOST:PORT"),
        ("greedy random greedy --games-per-pair 100000000", "the limit is"),
        (". --verify", "not a tournament's folder"),
        (". --verify --publish site", "named alone"),
        (". greedy", "holds no entrant"),
    ],
)
def test_a_mistake_gets_one_line_and_leaves_nothing(refusal, tmp_path, line, says):
    assert says in refusal("tournament", *line.split())
    assert list(tmp_path.iterdir()) == []


def test_a_folder_of_other_results_is_not_overwritten(refusal):
    Path("report.html").write_text("mine")
    assert "another --out" in refusal("tournament", "greedy", "random", "--out", ".")
    assert Path("report.html").read_text() == "mine"
