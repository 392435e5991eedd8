"""Records as people type and save them."""

import io
import itertools
import pickle
import re
import tracemalloc
from dataclasses import replace

import pytest

from azul.rules import Forfeit, Move, Phase, Record, RecordError, Rules, read_records
from azul.text import check_name
from tests.rules.helpers import played_record, positions

TYPED = """\
player: Ada
player: Grâce
rules: official
first: 2

deal BBYW YYRW BYRK YYKW BBRK
1B2 2Y2 4Y3 5B3 3R1 CW4 CK5 CY5 CR4 CB3
scores 2 2
deal RRRR KKKK BBYW YYRW BYRK
1R1
"""
FINISHED = played_record()


def read(data):
    return list(read_records(io.BytesIO(data)))


def test_a_typed_record_replays_as_far_as_it_goes_and_is_written_the_same():
    record = Record.parse(TYPED)
    game = record.replay()
    assert (record.players, record.first_player) == (["Ada", "Grâce"], 1)
    assert (game.round, game.phase, game.scores) == (2, Phase.DRAFT, [2, 2])
    assert str(record) == TYPED


@pytest.mark.parametrize(
    "retype",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: text.replace("\n", "\r"),
        lambda text: text.replace("\n", "  # a comment: deal 1B1\n\n"),
        lambda text: text.replace("\n", "\n \t"),
        lambda text: text.replace(" ", "\t"),
        lambda text: text.replace(" ", "\xa0"),
        lambda text: text.replace(" ", "\u3000"),
        lambda text: text.replace(": ", " : "),
        lambda text: text.replace(": ", " "),
        lambda text: text.replace(": ", "："),
        lambda text: re.sub(r"(?<!:) ", ", ", text),
        lambda text: re.sub(r"(?<!:) ", ";", text),
        lambda text: re.sub(r"(?<=[A-Z\d]) (?=[A-Z\d])", "/", text),
        lambda text: re.sub(r"(?<=[A-Z\d]) (?=[A-Z\d])", " | ", text),
        lambda text: re.sub(r"(?<=[A-Z]{4}) (?=[A-Z])", "-", text),
        lambda text: re.sub(r"\b([BYRKW]{4})\b", r"[\1]", text),
        lambda text: text.replace("Ada", "\u2068Ada\u2069"),
        lambda text: re.sub("(deal|scores)", r"\1:", text),
        lambda text: re.sub(r" (?=\w[BYRKW]\d)", "\n", text),
        lambda text: text.lower().replace("ada", "Ada").replace("grâce", "Grâce"),
        lambda text: text.upper().replace("ADA", "Ada").replace("GRÂCE", "Grâce"),
        lambda text: text.replace("rules: official\n", "").replace("scores 2 2\n", ""),
        lambda text: text.replace("player: A", "Player 1: A").replace("player: G", "Player 2: G"),
        lambda text: text.replace("player: A", "player1 :A").replace(": G", "\xa0２：G"),
        lambda text: text.replace("deal B", "Round 1\ndeal B").replace("1R1", "ROUND 2:\n1R1"),
        lambda text: text.replace("deal R", "round: 2 # Ada leads\ndeal R"),
        lambda text: text.replace("scores", "Score:"),
        lambda text: "\ufeff# Friday\nformat: 1\n" + text.rstrip(),
    ],
)
def test_a_record_reads_the_same_however_it_is_typed(retype):
    assert read(retype(TYPED).encode()) == [Record.parse(retype(TYPED))] == [Record.parse(TYPED)]


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_a_record_reads_the_same_however_it_is_saved(encoding):
    class Trickle(io.BytesIO):
        def read(self, size=-1):
            return super().read(1)

    data = TYPED.replace("\n", "\r\n").encode(encoding)
    assert read(data * 3) == list(read_records(Trickle(data * 3))) == [Record.parse(TYPED)] * 3
    with pytest.raises(RecordError, match="line 31"):
        list(read_records(Trickle(data * 3 + "9R9".encode(encoding))))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "utf-16-be", "utf-32", "cp1252"])
def test_a_long_file_keeps_every_name_wherever_it_stands(encoding):
    rare = "é" if encoding == "cp1252" else "😀李é"
    names = ["Ada"] * 150 + [rare * (1 + number % 20) for number in range(300)]
    data = "".join(TYPED.replace("Grâce", name) for name in names).encode(encoding)
    assert [record.players[1] for record in read(data)] == names


def test_bytes_that_are_no_text_are_refused():
    with pytest.raises(RecordError, match="line 1: this is not text"):
        read(b"\x81\xff\x00")


@pytest.mark.parametrize(
    "name",
    [
        "€",
        "×÷",
        "علی\u200cرضا",
        "李雷",
        "مريم",
        "Bot #2",
        "#",
        '"Q"',
        "a\\n",
        " x  y ",
        "a\xa0b",
        "deal",
        ": ,;",
        "👩‍🚀",
        "2: ﬁ",
    ],
)
def test_any_accepted_name_survives_a_record(name):
    record = Record([check_name(name), "Ada"])
    assert read(str(record).encode()) == [record]


@pytest.mark.parametrize(
    "name", ["", " ", "x" * 65, "a\nplayer: b", "\x1b[2J", "a\u2028", "\ud800"]
)
def test_a_name_that_could_forge_a_line_or_drive_a_terminal_is_refused(name):
    with pytest.raises(ValueError, match="a name"):
        str(Record([name, "Ada"]))


@pytest.mark.parametrize(
    ("old", "new", "line", "complaint"),
    [
        ("5B3", "5B2", 7, "5B2 by player 1: line 2 is full"),
        ("5B3", "5G3", 7, "'5G3' is not a move"),
        (" CB3", "", 8, "the round is not finished"),
        ("scores 2 2", "scores 3 4", 8, "the scores before bonuses are 2 2, not 3 4"),
        ("scores 2 2", "scores 3", 8, "expected 2 scores"),
        ("scores 2 2", "final 3 3", 8, "the game is not over"),
        ("scores 2 2", "1R1", 8, "round 2 has not been dealt"),
        ("scores 2 2", "forfeit 3 timeout", 8, "no player 3"),
        ("KKKK ", "", 9, "has 5 factories, not 4"),
        ("official", "offical", 3, "unknown rules 'offical'"),
        ("first: 2", "first: 3", 4, "first must be 1 to 2"),
        ("first: 2", "rules: house", 4, "already given on line 3"),
        ("first: 2", "format: 2", 4, "reads format 1"),
        ("first: 2", "date: today", 4, "unknown header 'date'"),
        ("player: Ada", "player 2: Ada", 1, "this is player 1, not 2"),
        ("scores 2 2", "score: 3 4", 8, "are 2 2, not 3 4"),
        ("scores 2 2", "Round 3", 8, "this is round 2, not 3$"),
        (" CB3", "\nRound 2", 8, "this is round 1, not 2: it is not finished"),
        ("scores 2 2", "Round two", 8, "the round must be a number"),
        ("first: 2", "position: azul1", 4, "10 fields"),
        ("first: 2", "secret: " + "0" * 64, 6, "the secret deals"),
        ("player: Ada\n", "", 5, "2 to 4 lines like"),
        ("player: Ada", "player:", 1, "cannot be empty"),
        ("player: Ada\n", "player: Ada\n" * 4, 5, "at most 4"),
        ("1R1", "1R1\n" + TYPED, 11, "a second game"),
    ],
    ids=lambda value: str(value)[:16],
)
def test_a_wrong_record_is_refused_with_its_line_and_reason(old, new, line, complaint):
    with pytest.raises(RecordError, match=complaint) as refusal:
        Record.parse(TYPED.replace(old, new))
    assert pickle.loads(pickle.dumps(refusal.value)).line == line


def test_the_last_scores_are_before_the_bonuses_and_final_with_them():
    *_, scores, final = str(FINISHED).splitlines()
    assert final == "final {} {}".format(*FINISHED.replay().scores)
    with pytest.raises(RecordError, match="before bonuses"):
        Record.parse(str(FINISHED).replace(f"{scores}\nfinal", f"scores{final[5:]}\nfinal"))
    with pytest.raises(RecordError, match="the final scores are"):
        Record.parse(str(FINISHED).replace(final, f"final{scores[6:]}"))


def test_a_numbered_player_starts_the_next_game():
    numbered = TYPED.replace("player: A", "Player 1: A").replace("player: G", "Player 2: G")
    assert read(numbered.encode() * 2) == [Record.parse(TYPED)] * 2


def test_positions_forfeits_and_games_with_no_move_share_a_file():
    played = played_record(3, Rules(wall="gray"))
    start = list(positions(played))[20].position()
    puzzle = replace(played, position=start, first_player=0, entries=played.entries[20:])
    forfeited = replace(FINISHED, entries=[*FINISHED.entries[:4], Forfeit(1, "timeout")])
    records = [Record(["A", "B"]), Record(["C", "D"]), puzzle, forfeited, FINISHED]
    assert read("\n".join(map(str, records)).encode()) == records
    assert puzzle.replay() == played.replay()


class Endless(io.RawIOBase):
    def __init__(self, data):
        self.chunks = itertools.repeat(data)

    def read(self, size=-1):
        return next(self.chunks)


def test_a_line_without_end_is_refused():
    with pytest.raises(RecordError, match="line 1: the line is longer than 65,536"):
        next(read_records(Endless(b"x" * 1000)))


def test_a_file_is_read_as_a_stream_in_constant_memory():
    records = read_records(Endless(str(FINISHED).encode()))
    tracemalloc.start()
    try:
        assert all(record == FINISHED for record in itertools.islice(records, 300))
        peak = tracemalloc.get_traced_memory()[1]  # mostly the lines of one block
        assert all(record == FINISHED for record in itertools.islice(records, 600))
        assert tracemalloc.get_traced_memory()[1] - peak < 50_000
    finally:
        tracemalloc.stop()


@pytest.mark.slow
def test_a_file_of_100_000_games_is_read(tmp_path):
    path = tmp_path / "games.txt"
    path.write_text(str(replace(FINISHED, secret=None)) * 100_000)
    assert sum(isinstance(record.entries[-1], Move) for record in read_records(path)) == 100_000
