"""What stays at home when an entry is handed in."""

import subprocess

import pytest

from azul.players.entrants.archive import ArchiveLimits
from azul.players.entrants.private import read_for_handing_in

KEPT = {"bot.toml": 'bot = "bot.py"', "bot.py": "", ".env.example": "", "data/book.txt": ""}
SECRET = {
    ".env": "",
    "deploy/.env.local": "",
    "key": "-----BEGIN OPENSSH PRIVATE KEY-----",
    "submit.sh": "azul submit . --league https://example.org/#/join/my-own-token",
}


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def handed_in(folder, *include):
    limits = ArchiveLimits(unpacked_mb=1)
    files, left_out = read_for_handing_in(folder, limits, "my-own-token", include)
    return files.keys() - {".gitignore"}, left_out.keys()


@pytest.mark.parametrize("repository", ["none", "its own", "above", "above, which ignores all"])
def test_secrets_and_what_git_ignores_are_left_out_and_named(tmp_path, repository):
    folder = tmp_path / "course/ada"
    ignored = {"runs/big.log": "0" * 2**21, "runs/best.npy": "", "data/notes.private": ""}
    write(folder, KEPT | SECRET | ignored | {".gitignore": "runs/\n*.private\n"})
    if repository != "none":
        top = folder if repository == "its own" else tmp_path
        subprocess.run(["git", "init", "--quiet", top], check=True)
    if "ignores all" in repository:
        write(tmp_path, {".gitignore": "*"})
    assert handed_in(folder) == (KEPT.keys(), {*SECRET, "runs", "data/notes.private"})
    files, left_out = handed_in(folder, "./runs/best.npy", "*.private", ".env")
    assert files == {*KEPT, "runs/best.npy", "data/notes.private", ".env"}
    assert "runs/big.log" in left_out


def test_a_file_that_git_tracks_is_handed_in_although_a_pattern_fits_it(tmp_path):
    write(tmp_path, KEPT | {".gitignore": "*.txt"})
    subprocess.run(["git", "init", "--quiet"], cwd=tmp_path, check=True)
    subprocess.run(["git", "add", "--force", "data/book.txt"], cwd=tmp_path, check=True)
    assert handed_in(tmp_path) == (KEPT.keys(), set())
