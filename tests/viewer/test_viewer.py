"""The viewer as one file. Chromium runs it in clients/web/tests."""

import base64
import gzip
import json
import re

from google.protobuf.json_format import MessageToDict

from azul import Candidate
from azul.rules import Move, Record
from azul.viewer.page import embedded_viewer, replay_page
from azul.wire.matches import record_to_replay

NAME = "</script><!--<img src=x onerror=alert(1)>"
RECORD = Record.parse(f"player: {NAME}\nplayer: נועה\ndeal BBYR KKWW RRRB YYWK BRKW\n3R3 2K2 1B2\n")


def unpack(packed):
    return json.loads(gzip.decompress(base64.b64decode(packed)))


def game_in(page):
    return unpack(re.search(r'<body data-game="(.*?)">', page)[1])


def test_the_page_holds_what_the_replay_call_would_answer():
    answer = MessageToDict(record_to_replay(RECORD), always_print_fields_with_no_presence=True)
    assert game_in(replay_page(RECORD)) == {"replay": answer, "analysis": []}


def test_the_page_holds_the_analysis_of_each_move():
    analysis = [[Candidate(Move.parse("3R4"), 1.5)], [], []]
    move = {"take": {"factory": 3, "color": "COLOR_RED", "line": 4}}
    assert game_in(replay_page(RECORD, analysis))["analysis"] == [
        [{"move": move, "notation": "3R4", "value": 1.5}],
        [],
        [],
    ]


def test_the_page_names_no_other_file_and_no_module_is_left_unjoined():
    page = replay_page(RECORD)
    assert not re.search(r'url\((?!["\']?data:|#|%23)|(href|src)="(?!data:|#|%23)', page)
    assert not re.search(r"^(import|export) ", page, re.MULTILINE)


def test_a_name_or_a_key_cannot_end_a_script():
    assert NAME not in replay_page(RECORD)
    fragment = embedded_viewer({NAME: RECORD})
    assert fragment.count("</script>") == 2
    data = json.loads(re.search(r'id="azul-games">(.*?)</script>', fragment)[1])
    assert unpack(data["games"][NAME])["replay"]["match"]["seats"][0]["name"] == NAME
