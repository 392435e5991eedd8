"""Whole games with several clients, and the example bots."""

import json
import os
import re
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from subprocess import PIPE

import pytest

from azul.rules import Record
from azul.v1.match_pb2 import ENDING_ROW_COMPLETED
from azul_client import Client
from tests.clients.driver import CLIENTS, LANGUAGES, PATIENCE, example_bot_command
from tests.clients.proxy import Proxy
from tests.clients.scenes import answer_turns, moves_of, start_match
from tests.service.support import until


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


@pytest.mark.slow
def test_no_call_fails_or_is_made_twice_in_a_rolling_restart(
    everyone, start_azul_server, database_url
):
    servers = [start_azul_server(database=database_url) for _ in range(2)]
    rolled = threading.Event()

    def by_driver(client):
        match, creator = client.call("create", 7, "")
        _, ada = client.call("join", match, "Ada", "", "")
        client.call("reassign", match, creator, 1, "")
        client.call("submit", match, ada, "1B1", 0)
        client.call("take-back", match, creator, 1)
        client.call("abort", match, creator)
        return match

    def by_python(client):
        creator = "c" * 16
        match, ada, _ = start_match(client, creator_token=creator)
        ada.submit("1B1", turn=0)
        client.take_back(match, creator)
        client.abort_match(match, creator)
        return match

    def keep_calling(make_match, client):
        matches = []
        while not rolled.is_set():
            matches.append(make_match(client))
        return matches

    with (
        Proxy(servers[0].address) as balancer,
        Client(balancer.address) as python,
        ThreadPoolExecutor(5) as pool,
    ):
        calling = [pool.submit(keep_calling, by_python, python)]
        for client in everyone:
            calling.append(pool.submit(keep_calling, by_driver, client.connect(balancer.address)))
        try:
            for leaving, staying in (servers, reversed(servers)):
                until(lambda server=leaving: server.log.count("match ended") >= 8)
                balancer.lead_to(staying.address)
                assert leaving.stop() == 0
                leaving.start()
        finally:
            rolled.set()
        made = [match for client in calling for match in client.result()]

    with servers[0].client() as referee:
        pages = [referee.list_matches()]
        while pages[-1].next_page_token:
            pages.append(referee.list_matches(page_token=pages[-1].next_page_token))
    rows = [row for page in pages for row in page.matches]
    assert sorted(row.id for row in rows) == sorted(made)
    assert {(row.turn, row.moves_taken_back) for row in rows} == {(2, 1)}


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


@pytest.mark.parametrize("noting", [False, True])
def test_four_languages_enter_one_tournament(everyone, tmp_path, noting):
    entrants = [f"remote:{language}" for language in LANGUAGES]
    flags = "--seats 4 --games 4 --seconds 60 --startup-seconds 60 --listen 127.0.0.1:0 --json"
    command = [sys.executable, "-m", "azul", "tournament", *entrants, *flags.split()]
    with subprocess.Popen(
        [*command, "--logs", "--out", tmp_path / "out"], stdout=PIPE, stderr=PIPE, text=True
    ) as organizer:
        try:
            notice = re.compile(r"listening on (\S+); the tokens are in (.+)")
            address, path = next(filter(None, map(notice.search, organizer.stderr))).groups()
            tokens = json.loads(Path(path).read_text("utf-8"))
            for client in everyone:
                token, note = tokens[client.name], client.name.ljust(20_000, ".")
                order = ("noting-tournament", token, note) if noting else ("tournament", token)
                client.connect(address).send(*order)
            with ThreadPoolExecutor(4) as pool:
                list(pool.map(answer_turns, everyone))
            output, _ = organizer.communicate(timeout=PATIENCE)
        finally:
            organizer.kill()

    standings = json.loads(output)["standings"]
    assert {row["name"]: (row["games"], row["forfeits"]) for row in standings} == dict.fromkeys(
        LANGUAGES, (4, 0)
    )
    logs = (tmp_path / "out/private/logs").glob("*/*.jsonl")
    thoughts = [json.loads(line) for log in logs for line in log.read_text().splitlines()]
    kept = {(thought["value"], thought["note"]) for thought in thoughts}
    assert kept == {(1.5, language.ljust(1000, ".")) for language in LANGUAGES if noting}
