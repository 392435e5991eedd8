import os
from dataclasses import replace
from datetime import UTC, datetime

import pytest

from azul.league.copies import start_from
from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.league.settings import LeagueSettings, read_settings


def read(tmp_path, text):
    (tmp_path / "league.toml").write_text(text)
    return read_settings(tmp_path / "league.toml")


def test_a_new_leagues_file_says_what_the_defaults_are(tmp_path):
    folder = LeagueFolder(tmp_path / 'the "cup"')
    folder.create()
    assert folder.settings == LeagueSettings(name='the "cup"', seconds=1.0)
    with pytest.raises(LeagueError, match="holds a league already"):
        folder.create()


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("2030-06-01T12:00:00+02:00", datetime(2030, 6, 1, 10, tzinfo=UTC)),
        ('"2030-06-01 12:00"', datetime(2030, 6, 1, 12).astimezone()),
        ("2030-06-01", datetime(2030, 6, 1, 23, 59, 59, 999_999).astimezone()),
    ],
)
def test_a_deadline_is_local_and_a_day_means_its_end(tmp_path, written, meant):
    assert read(tmp_path, f"Deadline = {written}").deadline == meant


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('deadline = "01/06/2030"', "the year first"),
        ("players = 3", "did you mean seats"),
        ("seats = 5", "from 2 to 4"),
        ('bosses = ["cmd:mine"]', "neither an installed bot nor a path"),
        ('bosses = ["./a/staff", "./b/staff.zip"]', "two bosses are named staff"),
        ('openid_issuer = "https://login.example.org"', "openid_client_id and url"),
        ('url = "league.example.org"', "must start with https://"),
        ("increment_seconds = 1", "needs reserve_seconds"),
    ],
)
def test_a_mistake_is_named(tmp_path, text, cause):
    with pytest.raises(LeagueError, match=f"league.toml: .*{cause}"):
        read(tmp_path, text)


def test_a_league_does_not_start_without_the_sandbox(tmp_path, run_azul):
    LeagueFolder(tmp_path).create()
    without_bwrap = os.environ | {"PATH": str(tmp_path)}
    done = run_azul("league", "serve", tmp_path, "--port=0", "--http-port=0", env=without_bwrap)
    assert (done.returncode, done.stdout) == (1, "")
    assert "install bubblewrap" in done.stderr


def test_a_league_is_for_its_entrants_only_unless_its_file_says_otherwise(tmp_path):
    assert not read(tmp_path, "seats = 2").public


def test_a_league_does_not_listen_beyond_loopback_without_tls(tmp_path, run_azul):
    LeagueFolder(tmp_path).create()
    done = run_azul("league", "serve", tmp_path, "--host=0.0.0.0", "--port=0", "--http-port=0")
    assert done.returncode == 1
    assert "--behind-proxy" in done.stderr


def test_next_years_league_has_the_settings_and_bosses_but_no_deadline_code_or_link(tmp_path):
    old, new = LeagueFolder(tmp_path / "old"), LeagueFolder(tmp_path / "new")
    old.create('Deadline = 2030-06-01\nsign-up-code = "x"\nseats = 3\nbosses = ["./own/staff"]')
    for path in (
        old.path / "own/staff/bot.py",
        old.added_bosses / "best.zip",
        old.wheels / "a.whl",
    ):
        path.parent.mkdir(parents=True)
        path.write_text("")
    start_from(old, new)
    assert new.settings == replace(old.settings, deadline=None, sign_up_code=None)
    assert list(new.bosses) == ["greedy", "staff", "best"]
    assert all(path.exists() for path in (*filter(None, new.bosses.values()), new.wheels / "a.whl"))
    assert new.organizer_token != old.organizer_token


def test_next_years_league_has_a_boss_that_was_a_link_to_a_folder_elsewhere(tmp_path):
    old, new = LeagueFolder(tmp_path / "old"), LeagueFolder(tmp_path / "new")
    old.create('bosses = ["./staff"]')
    (tmp_path / "elsewhere").mkdir()
    (tmp_path / "elsewhere/bot.py").write_text("")
    (old.path / "staff").symlink_to(tmp_path / "elsewhere")
    start_from(old, new)
    assert (new.path / "staff/bot.py").exists()
