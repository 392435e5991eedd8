"""The OpenAPI description, as a client generator that is not ours reads it."""

import importlib
import json
import subprocess
import sys

import pytest

from tests.service.support import METHODS
from tests.service.test_http import request


def test_the_server_describes_every_call_that_is_a_plain_post(azul_server):
    paths = json.load(request(azul_server, "GET", "/openapi.json"))["paths"]
    plain = {name for name, method in METHODS.items() if not method.server_streaming}
    assert {path["post"]["operationId"] for path in paths.values()} == plain


@pytest.mark.slow
def test_a_generated_client_plays_a_game(start_azul_server, tmp_path, monkeypatch):
    server = start_azul_server("--api-key", "key", http=True)
    (tmp_path / "openapi.json").write_bytes(request(server, "GET", "/openapi.json").read())
    (tmp_path / "config.json").write_text('{"post_hooks": []}')  # they only format the code
    generate = "generate --path openapi.json --config config.json --meta none --fail-on-warning"
    command = [sys.executable, "-m", "openapi_python_client", *generate.split()]
    subprocess.run(command, cwd=tmp_path, check=True)
    monkeypatch.syspath_prepend(tmp_path)
    from azul_arena_client import AuthenticatedClient, models

    client = AuthenticatedClient(
        f"http://{server.http_address}", "key", httpx_args={"trust_env": False}
    )

    def attempt(name, body):
        operation = importlib.import_module(f"azul_arena_client.api.match_service.{name}")
        return operation.sync_detailed(client=client, body=body)

    def call(name, body):
        response = attempt(name, body)
        assert response.status_code == 200, response.content
        assert response.parsed.to_dict().keys() == json.loads(response.content).keys()
        assert not response.parsed.additional_properties
        return response.parsed

    seats = [models.SeatPlan(), models.SeatPlan(bot="greedy")]
    match = call("create_match", models.CreateMatchRequest(seats=seats, seed="7")).match
    token = call("join_match", models.JoinMatchRequest(match_id=match.id, name="Ada")).token
    while not (match := call("get_match", models.GetMatchRequest(match_id=match.id)).match).result:
        if match.state.to_move == 0:
            move = {"token": token, "turn": match.turn, "move": match.legal_moves[0]}
            call("submit_move", models.SubmitMoveRequest(match_id=match.id, **move))
        else:
            call("poll_events", models.PollEventsRequest(match_id=match.id, after=match.last_event))
    assert match.result.ending is models.Ending.ENDING_ROW_COMPLETED
    with server.client(api_key="key") as referee:
        assert match.result.scores == list(referee.get_match(match.id).result.scores)

    refused = attempt("get_match", models.GetMatchRequest(match_id="none"))
    assert (refused.parsed.code, refused.headers["azul-reason"]) == ("not_found", "MATCH_NOT_FOUND")
