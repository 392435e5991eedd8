import os
from datetime import UTC, datetime

import pytest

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
        ('bosses = ["./mine.py"]', "not an installed bot"),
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
