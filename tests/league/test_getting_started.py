"""A newcomer takes the wheels, the packages and the terms from a league that is for entrants."""

import json
import os
import threading
import urllib.request
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from azul.league.folder import LeagueFolder
from azul.rules import Rules, read_records
from tests.league.support import PYTHON_BOT, SHORTEST_SEASON, League, wheel_of, zipped

pytestmark = pytest.mark.slow

RULES = "wall=mosaic1"


@pytest.fixture(scope="module")
def indexes(tmp_path_factory):
    """The address of two indexes: `usual` has tiles 1.0, and `cpu` has tiles 1.0+cpu."""
    top = tmp_path_factory.mktemp("indexes")
    for index, version in (("usual", "1.0"), ("cpu", "1.0+cpu")):
        (top / index / "tiles").mkdir(parents=True)
        (top / index / f"tiles/tiles-{version}-py3-none-any.whl").write_bytes(wheel_of(version))
    handler = partial(SimpleHTTPRequestHandler, directory=top)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def cup(tmp_path_factory, sandbox, indexes):
    terms = {"public": False, "rules": RULES, "packages": ["tiles"]}
    terms["package_index"] = f"http://staff:a-password@{indexes}/cpu"
    with League(tmp_path_factory.mktemp("league") / "cup") as league:
        with pytest.MonkeyPatch.context() as patch:  # so that no other index is asked
            for name in [name for name in os.environ if name.startswith(("PIP_", "UV_"))]:
                patch.delenv(name)
            for name in ("PIP_CONFIG_FILE", "UV_CONFIG_FILE"):
                patch.setenv(name, os.devnull)
            for name in ("PIP_INDEX_URL", "UV_DEFAULT_INDEX"):
                patch.setenv(name, f"http://{indexes}/usual")
            patch.setenv("no_proxy", "127.0.0.1")
            patch.setenv("PIP_NO_CACHE_DIR", "1")
            league.configure(**SHORTEST_SEASON | terms).start()
        league.organizer.UpdateLeague(paused=True)
        league.site = LeagueFolder(league.path).addresses()["url"]
        yield league


def test_anyone_gets_the_wheels_that_the_organizer_has_put_there(cup):
    name, wheels = "azul_arena-1-py3-none-any.whl", cup.path / "wheels"
    assert not cup.stranger.GetLeague().wheels
    wheels.mkdir()
    (wheels / name).write_bytes(b"the wheel")
    assert cup.stranger.GetLeague().wheels == [name]
    opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    for path, content in (("", name.encode()), (name, b"the wheel")):
        with opener.open(f"{cup.site}/wheels/{path}") as answer:
            assert content in answer.read()


def test_packages_come_from_the_leagues_index_whose_password_nobody_is_told(cup, indexes):
    told = cup.stranger.GetLeague()
    assert "tiles==1.0+cpu" in told.packages
    assert told.package_index == f"http://{indexes}/cpu"
    assert "a-password" not in cup.log.read_text()
    [ada] = cup.invite("Ada")
    assert ada.hand_in(zipped({"bot.py": f"import tiles{PYTHON_BOT}"})).version.active


def test_a_match_at_home_has_the_leagues_rules(cup, run_azul, tmp_path):
    record = tmp_path / "game.azul"
    done = run_azul("match", "random", "greedy", "--league", cup.site, "--record", record)
    assert done.returncode == 0, done.stderr
    assert [game.rules for game in read_records(record)] == [Rules.parse(RULES)]


def test_what_the_league_refuses_is_refused_at_home_for_the_same_cause(cup, run_azul, tmp_path):
    [bob] = cup.invite("Bob")
    (bot := tmp_path / "bot.py").write_text(f"import jinja2{PYTHON_BOT}")
    done = run_azul("submit", bot, "--league", LeagueFolder(cup.path).link(bob.token), "--json")
    verdict = json.loads(done.stdout)
    [failure] = verdict.pop("failures")
    assert verdict == {"accepted": False, "version": None, "unchanged": False, "left_out": []}
    for command in ("match", "duel"):
        done = run_azul(command, bot, "greedy", "--league", cup.site)
        assert (done.returncode, failure["problem"] in done.stderr) == (1, True)
