"""The viewer as one file. Chromium runs it in clients/web/tests."""

import base64
import gzip
import json
import re
import statistics

import pytest
from google.protobuf.json_format import MessageToDict

from azul.match import Match, match_from_record
from azul.rules import Record, Rules
from azul.v1.bot_service_pb2 import VERDICT_BEST, Review
from azul.viewer.packing import Packer
from azul.viewer.page import embedded_viewer, replay_page
from azul.wire.events import event_to_proto
from tests.rules.helpers import played_record

NAME = "</script><!--<img src=x onerror=alert(1)>"
RECORD = Record.parse(f"player: {NAME}\nplayer: נועה\ndeal BBYR KKWW RRRB YYWK BRKW\n3R3 2K2 1B2\n")


def unpack(packed):
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def game_in(page):
    return unpack(re.search(r'<body data-game="(.*?)"', page)[1])


def test_the_page_holds_the_record_and_the_review_of_each_move():
    game = game_in(replay_page(RECORD, [Review(verdict=VERDICT_BEST)]))
    assert Record.parse(game["record"]) == RECORD
    assert [review["verdict"] for review in game["reviews"]] == ["VERDICT_BEST"]


@pytest.mark.parametrize("rules", ["official", "house", "wall=mosaic1 factories=special"])
def test_each_frame_holds_its_event_as_protobuf_prints_it(rules):
    packer = Packer()
    records = [played_record(2 + seed % 3, Rules.parse(rules), seed) for seed in range(6)]
    games = [unpack(packer.game(record)) for record in records]
    parts = unpack(packer.parts())
    for record, game in zip(records, games, strict=True):
        match = match_from_record(record)
        told = Match(match.settings)
        for entry, (position, first, *rest) in zip(match.log, game["frames"], strict=True):
            message = event_to_proto(told, entry)
            event = MessageToDict(message, always_print_fields_with_no_presence=True)
            if rest:
                effect, *scoring = (parts[index] for index in rest)
                moved = {**parts[first], "effect": {**effect, "scoring": scoring}}
                assert moved == {**event["moved"], "seat": 0, "turn": 0}
            else:
                assert {"text": "", **first} == event
            told.apply(entry)
            assert position == told.game.position()


def test_a_game_adds_under_four_kilobytes_to_a_page():
    games = {str(seed): played_record(seed=seed) for seed in range(20)}
    packed = json.loads(re.search(r'id="azul-games">(.*?)</script>', embedded_viewer(games))[1])
    assert statistics.mean(map(len, packed["games"].values())) < 4096


def test_the_page_names_no_other_file_and_no_module_is_left_unjoined():
    page = replay_page(RECORD).replace("\\\n", "")  # CSS can continue a string on the next line
    assert not re.search(r'url\((?!["\']?data:|#|%23)|(href|src)="(?!data:|#|%23)', page)
    assert not re.search(r"^(import|export) ", page, re.MULTILINE)


def test_a_name_or_a_key_cannot_end_a_script():
    assert NAME not in replay_page(RECORD)
    fragment = embedded_viewer({NAME: RECORD})
    assert fragment.count("</script>") == 2
    data = json.loads(re.search(r'id="azul-games">(.*?)</script>', fragment)[1])
    assert unpack(data["games"][NAME])["match"]["seats"][0]["name"] == NAME


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_each_log_that_is_given_goes_into_the_page(run_azul, tmp_path, encoding):
    first = {"seat": 0, "turn": 2, "value": 1.5, "note": "שלום\u2028", "stderr": NAME}
    second = {"seat": 1, "turn": -1, "value": None, "note": "", "stderr": "ready\n"}
    words = ["replay", "-", "--html", tmp_path / "game.html"]
    for name, thought in {"first": first, "second": second}.items():
        (tmp_path / name).write_text(json.dumps(thought, ensure_ascii=False) + "\r\n", encoding)
        words += ["--logs", tmp_path / name]
    assert run_azul(*words, input=str(RECORD)).returncode == 0
    packed = game_in((tmp_path / "game.html").read_text("utf-8"))["thoughts"]
    assert packed == [{"failure": "", **first}, {"failure": "", **second}]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ('{"seat": 1, "turn": 0}', "this log is from another game"),
        ('{"seat": 0, "turn": 4}', "this log is from another game"),
        ('{"seat": 0, "turn": 0, "value": NaN}', "this is not a line that --logs writes"),
        ("player: Ada", "this is not a line that --logs writes"),
    ],
)
def test_a_wrong_log_is_refused_with_its_line(run_azul, tmp_path, line, said):
    log, page = tmp_path / "log.jsonl", tmp_path / "game.html"
    log.write_text(f"\n{line}\n")
    done = run_azul("replay", "-", "--html", page, "--logs", log, input=str(RECORD))
    assert f"log.jsonl:2: {said}" in done.stderr
    assert not page.exists()
