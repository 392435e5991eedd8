"""Bytes become the text that was saved, and a name stays as it was typed."""

import io
import random

import pytest

from azul.players.entrants.entrant import Entrant
from azul.text import check_name, decode_stream, decode_text, legible

NAMES = [
    "Łucja",
    "李雷",
    "נועה",
    "علی\u200cرضا",
    "👩‍🚀",
    "กานต์",
    "山田\u3000花",
    "€",
    "Zoë ™",
    "🫨",
]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_any_names_are_decoded_exactly(encoding):
    rng = random.Random(1)
    for _ in range(150):
        name = "".join(rng.choices("".join(NAMES), k=rng.choice((1, 3, 60))))
        text = f'name = "{rng.choice([name, *NAMES])}"\nbot = "bot.py"\n'
        assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("name", ["São João", "Zoë", "é", "“Müller”"])
def test_a_short_file_with_no_mark_of_its_encoding_is_decoded(encoding, name):
    for text in (f'name = "{name}"\nbot = "bot.py"\n', f"player: {name}\nplayer: Bo\n"):
        assert decode_text(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be"])
@pytest.mark.parametrize("start", range(8189, 8193))
def test_a_stream_is_decoded_wherever_its_blocks_cut_a_character(encoding, start):
    text = "a" * start + "😀" * 40_000
    assert "".join(decode_stream(io.BytesIO(text.encode(encoding)))) == text


@pytest.mark.parametrize("name", [*NAMES, "x" * 64])
def test_a_name_is_checked_entered_and_shown_as_it_was_typed(name, tmp_path):
    (tmp_path / "bot.toml").write_text(f'name = "{name}"\nbot = "greedy"', encoding="utf-8")
    assert check_name(name) == legible(name) == Entrant.from_folder(tmp_path).name == name


@pytest.mark.parametrize("pasted", ["\u202bנועה\u202c", "\u2068נועה\u2069", "\ufeffנועה"])
def test_the_direction_marks_around_a_pasted_name_are_dropped(pasted):
    assert check_name(pasted) == "נועה"


def test_what_could_drive_a_terminal_or_reverse_a_line_is_escaped():
    assert legible("a\x1b[2J\n\u202eb") == r"a\x1b[2J\n\u202eb"
