"""Whole games with several clients, and the example bots."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import pytest

from azul.rules import Record
from azul.v1.match_pb2 import ENDING_ROW_COMPLETED
from tests.clients.driver import CLIENTS, LANGUAGES, PATIENCE, example_bot_command
from tests.clients.scenes import answer_turns, moves_of


def test_four_languages_finish_one_game_through_a_crash_and_a_restart(everyone, server, referee):
    match = referee.create_match(4, seed=7).id
    for client in everyone:
        seat, token = client.connect_to(server).call("join", match, client.name, "", "")
        client.send("play", match, token, seat)
    outages = {5: server.kill, 30: server.stop}

    def interrupt(turn):
        if turn in outages:
            outages.pop(turn)()
            server.start()

    with ThreadPoolExecutor(4) as pool:
        played = list(pool.map(lambda client: answer_turns(client, interrupt), everyone))

    assert not outages
    assert referee.get_match(match).result.ending == ENDING_ROW_COMPLETED
    record = Record.parse(referee.get_record(match))
    assert record.players == list(LANGUAGES)
    for seat, (asked, scores) in enumerate(played):
        assert asked == moves_of(referee, match, seat)
        assert scores == record.replay().scores


def test_every_watch_resumes_after_a_restart(everyone, drivers, server, referee):
    watchers = [*everyone, drivers("browser")]
    match = referee.create_match(2)
    ada = referee.join(match.id, "Ada")
    for client in watchers:
        client.connect_to(server).send("watch", match.id, "", 0, 0)
        assert client.expect("event")[0] == "1"

    server.restart()
    referee.join(match.id, "Grace")
    ada.resign()

    later = range(2, referee.get_match(match.id).last_event + 1)
    for client in watchers:
        assert [int(client.expect("event")[0]) for _ in later] == list(later)
        client.expect("ok")


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_example_bot_plays_a_game_and_beats_random(language, need_language, server, referee):
    need_language(language)

    def score(*arguments):
        command = [*example_bot_command(language), *arguments]
        env = {**os.environ, "AZUL_SERVER": server.address}
        output = subprocess.check_output(command, env=env, text=True, timeout=PATIENCE)
        return int(re.fullmatch(r"Scored (\d+) in seat 1\n", output)[1])

    assert score() == referee.list_matches().matches[0].result.scores[0]
    match = referee.create_match(2, seed=7, bots=[None, "random"]).id
    assert score(match) > referee.get_match(match).result.scores[1]


def test_the_go_farm_plays_all_its_matches_to_the_end(need_language, server, referee):
    need_language("go")
    env = {**os.environ, "AZUL_SERVER": server.address}
    subprocess.run([CLIENTS / ".build/go-farm", "20"], env=env, check=True, timeout=PATIENCE)
    matches = referee.list_matches(page_size=20).matches
    assert [(m.seats[0].name, bool(m.result.winners)) for m in matches] == [("Go 1", True)] * 20


def test_four_languages_enter_one_tournament(everyone, tmp_path):
    entrants = [f"remote:{language}" for language in LANGUAGES]
    flags = "--seats 4 --games 4 --seconds 60 --startup-seconds 60 --listen 127.0.0.1:0 --json"
    command = [sys.executable, "-m", "azul", "tournament", *entrants, *flags.split()]
    with subprocess.Popen(
        [*command, "--out", tmp_path / "out"], stdout=PIPE, stderr=PIPE, text=True
    ) as organizer:
        try:
            notice = re.compile(r"listening on (\S+); the tokens are in (.+)")
            address, path = next(filter(None, map(notice.search, organizer.stderr))).groups()
            tokens = json.loads(Path(path).read_text("utf-8"))
            for client in everyone:
                client.connect(address).send("tournament", tokens[client.name])
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(answer_turns, everyone))
            output, _ = organizer.communicate(timeout=PATIENCE)
        finally:
            organizer.kill()

    standings = json.loads(output)["standings"]
    assert {row["name"]: (row["games"], row["forfeits"]) for row in standings} == dict.fromkeys(
        LANGUAGES, (4, 0)
    )
