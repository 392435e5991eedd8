import gzip
import http.client
import json
import struct
import time

import pytest

from azul.service.transport.http.origins import normal_origin
from azul.v1 import match_service_pb2

FRIEND = "https://friend.example"


def request(server, method, path, body=None, **headers):
    connection = http.client.HTTPConnection(server.http_address, timeout=60)
    names = {name.replace("_", "-"): value for name, value in headers.items()}
    connection.request(method, path, body, {"content-type": "application/json", **names})
    return connection.getresponse()


def call(server, name, fields=None, **headers):
    body = fields if isinstance(fields, bytes) else json.dumps(fields or {})
    response = request(server, "POST", f"/azul.v1.MatchService/{name}", body, **headers)
    return response.status, json.load(response)


def ok(server, name, /, **fields):
    status, reply = call(server, name, fields)
    assert status == 200, reply
    return reply


def refusal(answer):
    status, error = answer
    return status, error["details"][0]["debug"]["reason"]


def watch(server, match_id):
    body = json.dumps({"matchId": match_id}).encode()
    enveloped = struct.pack(">BI", 0, len(body)) + body
    path = "/azul.v1.MatchService/WatchMatch"
    return request(server, "POST", path, enveloped, content_type="application/connect+json")


def messages(response):
    while prefix := response.read(5):
        yield json.loads(response.read(struct.unpack(">BI", prefix)[1]))


def test_a_whole_game_is_played_in_json_and_polled_and_watched_alike(azul_server, azul_client):
    match_id = ok(azul_server, "CreateMatch", seed=7, seats=[{}, {"bot": "random"}])["match"]["id"]
    seat = ok(azul_server, "JoinMatch", matchId=match_id, name="אדה")
    assert seat["seat"] == 0  # a zero is spelled out
    watching = watch(azul_server, match_id)
    events, over = [], False
    while not over:
        match = ok(azul_server, "GetMatch", matchId=match_id)["match"]
        if match["legalMoves"] and match["state"]["toMove"] == 0:
            move = {"turn": match["turn"], "move": match["legalMoves"][0]}
            ok(azul_server, "SubmitMove", match_id=match_id, token=seat["token"], **move)
        polled = ok(azul_server, "PollEvents", matchId=match_id, after=len(events))
        events += [frame["event"] for frame in polled["frames"]]
        over = polled["over"]
    assert [message.get("event") for message in messages(watching)] == [*events, None]
    scores = list(azul_client.get_match(match_id).result.scores)
    assert events[-1]["ended"]["result"]["scores"] == scores


def test_binary_messages_are_served_too(azul_server):
    body = match_service_pb2.CreateMatchRequest(players=3).SerializeToString()
    path = "/azul.v1.MatchService/CreateMatch"
    reply = request(azul_server, "POST", path, body, content_type="application/proto").read()
    assert len(match_service_pb2.CreateMatchResponse.FromString(reply).match.seats) == 3


@pytest.mark.parametrize(
    ("body", "named"),
    [
        (b'{"playres": 3}', "playres"),
        (b'{"rules": {"wall": "GREY"}}', "GREY"),
        (b'{"players": 1e99}', "players"),
        (b'{"position": "\\ud800"}', "position"),
        (b"[]", "object"),
        (b"{", "line 1"),
        (b"[" * 100_000, "nested too deeply"),
        (b'{"seats": [' + b"{}," * 300_000 + b"{}]}", "more than 20000 values"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_misspelled_or_malformed_body_is_refused_with_the_cause(azul_server, body, named):
    answer = call(azul_server, "CreateMatch", body)
    assert refusal(answer) == (400, "INVALID_FIELD")
    assert named in answer[1]["message"]


@pytest.mark.parametrize(
    ("name", "fields", "message"),
    [
        (
            "SubmitMove",
            {"move": "3R2"},
            '`move` must be a JSON object, not "3R2"; it takes take, place',
        ),
        ("GetMatch", {"id": "x"}, 'the body has no field "id"; it takes matchId, token'),
        (
            "CreateMatch",
            {"rules": {"wall": "gray"}},
            "`rules.wall` must be one of WALL_RULE_COLORED, WALL_RULE_GRAY",
        ),
        (
            "CreateMatch",
            {"seats": [{}, ""]},
            '`seats[1]` must be a JSON object, not ""; it takes bot, name, playerId',
        ),
        ("CreateMatch", {"seats": 2}, "`seats` must be a list, not 2"),
    ],
)
def test_a_field_of_the_wrong_shape_is_told_what_would_fit(azul_server, name, fields, message):
    status, error = call(azul_server, name, fields)
    assert (status, error["message"][: len(message)]) == (400, message)


def test_null_and_the_number_of_an_enum_are_read_as_protobuf_says(azul_server):
    match = ok(azul_server, "CreateMatch", clock=None, seats=None, rules={"wall": 2})["match"]
    assert match["rules"]["wall"] == "WALL_RULE_GRAY"


@pytest.mark.parametrize(
    ("name", "status", "advice"),
    [
        ("Analyze", 404, "/azul.v1.BotService/Analyze"),
        ("getMatch/", 404, "/azul.v1.MatchService/GetMatch"),
        ("Undo", 404, "/azul.v1.SERVICE/METHOD"),
        ("Play", 404, "SubmitMove"),
        ("WatchMatch", 415, "PollEvents"),
    ],
)
def test_a_call_that_a_plain_post_cannot_make_points_to_one_that_it_can(
    azul_server, name, status, advice
):
    answered, error = call(azul_server, name)
    assert answered == status
    assert advice in error["message"]


@pytest.mark.parametrize(
    ("body", "headers", "status"),
    [
        (b"\xff\xff", {"content_type": "application/proto"}, 400),
        (b"{}", {"content_encoding": "gzip"}, 400),
        (gzip.compress(b" " * 2**21), {"content_encoding": "gzip"}, 429),
        (b"{}", {"connect_timeout_ms": "soon"}, 400),
        (b"{}", {"content_type": "application/connect+json"}, 415),
    ],
    ids=["binary", "not gzip", "too long unpacked", "header", "streaming type"],
)
def test_a_body_that_cannot_be_read_is_the_callers_mistake(azul_server, body, headers, status):
    logged = len(azul_server.log)
    response = request(azul_server, "POST", "/azul.v1.MatchService/CreateMatch", body, **headers)
    assert response.status == status, response.read()
    assert '"level": "error"' not in azul_server.log[logged:]


def test_a_refusal_carries_its_reason_in_a_call_and_in_a_stream(azul_server):
    assert refusal(call(azul_server, "GetMatch", {"matchId": "no"})) == (404, "MATCH_NOT_FOUND")
    (end,) = messages(watch(azul_server, "no"))
    assert refusal((200, end["error"])) == (200, "MATCH_NOT_FOUND")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": FRIEND}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"host": "rebound.example", "origin": "http://rebound.example"}, 403),
        ({"host": "localhost", "origin": "https://localhost:1"}, 403),
        ({"x_forwarded_for": "192.0.2.1"}, 403),
        ({"via": "1.1 proxy"}, 403),
        ({"content_type": "text/plain"}, 415),
        ({"content_type": "application/json; charset=utf-8"}, 200),
        ({"host": "localhost:80", "origin": "http://localhost:80"}, 200),
    ],
)
def test_a_page_of_another_site_cannot_drive_the_server(azul_server, headers, status):
    assert call(azul_server, "CreateMatch", **headers)[0] == status


def test_the_table_is_served_and_no_other_file(azul_server):
    page = request(azul_server, "GET", "/")
    assert b"<html" in page.read()
    assert "default-src 'self'" in page.getheader("content-security-policy")
    tag = page.getheader("etag")
    for held, status in ((tag, 304), (f'"old", W/{tag}', 304), ('"old"', 200)):
        assert request(azul_server, "GET", "/", if_none_match=held).status == status
    assert request(azul_server, "GET", "/../__init__.py").status == 404


def test_origins_keys_limits_and_the_table_follow_the_flags(start_azul_server):
    key = "k" * 20
    flags = ("--allow-origin", "HTTPS://Friend.example:443/", "--api-key", key, "--no-table")
    server = start_azul_server(*flags, "--allow-origin", "https://*.app.example", http=True)
    path = "/azul.v1.MatchService/CreateMatch"
    assert request(server, "POST", path, "{}").getheader("www-authenticate") == "Bearer"
    for origin, status in (
        ("https://pr-1.app.example", 401),
        ("https://evilapp.example", 403),
        ("http://pr-1.app.example", 403),
        ("https://pr-1.app.example.evil", 403),
        ("https://azul.example", 401),  # its own page, behind a proxy that does the TLS
    ):
        assert call(server, "CreateMatch", origin=origin, host="azul.example")[0] == status, origin
    asked = request(
        server, "OPTIONS", path, origin=FRIEND, access_control_request_headers="authorization"
    )
    assert asked.getheader("access-control-allow-headers") == "authorization"
    made = request(server, "POST", path, "{}", origin=FRIEND, authorization=f"Bearer {key}")
    assert (made.status, made.getheader("access-control-allow-origin")) == (200, FRIEND)
    assert refusal(call(server, "CreateMatch", origin=FRIEND)) == (401, "API_KEY_REQUIRED")
    assert call(server, "CreateMatch", origin="https://other.example")[0] == 403
    assert call(server, "CreateMatch", {"record": "x" * 1_100_000})[0] == 429
    assert request(server, "GET", "/").status == 404


def test_a_large_body_is_admitted_before_it_is_parsed_and_counts_by_its_size(start_azul_server):
    server = start_azul_server("--api-key", "key", "--max-rate", 1, http=True)
    body, key = b"?" * 500_000, {"authorization": "Bearer key"}
    assert refusal(call(server, "CreateMatch", body)) == (401, "API_KEY_REQUIRED")
    assert refusal(call(server, "CreateMatch", body, **key)) == (400, "INVALID_FIELD")
    assert refusal(call(server, "CreateMatch", **key)) == (429, "RATE_LIMITED")


def test_the_longest_script_of_deals_is_within_the_limit_on_values(azul_server):
    colors = ["COLOR_BLUE", "COLOR_YELLOW", "COLOR_RED", "COLOR_BLACK"]
    match_id = ok(azul_server, "CreateMatch", players=4)["match"]["id"]
    script = {"matchId": match_id, "deals": [{"factories": [{"tiles": colors}] * 9}] * 200}
    path = "/azul.v1.TestingService/ScriptDeals"
    assert request(azul_server, "POST", path, json.dumps(script)).status == 200


def test_a_watcher_that_leaves_gives_its_stream_back(start_azul_server):
    server = start_azul_server("--max-streams", "1", http=True)
    match_id = ok(server, "CreateMatch")["match"]["id"]
    ok(server, "JoinMatch", matchId=match_id, name="Ada")
    first = watch(server, match_id)
    assert "event" in next(messages(first))
    assert "error" in next(messages(watch(server, match_id)))
    first.close()
    deadline = time.monotonic() + 30
    while "error" in next(messages(watch(server, match_id))):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def test_behind_a_proxy_each_caller_has_its_own_limits_whatever_it_claims(start_azul_server):
    flags = ("--behind-proxy", "--open", "--max-matches-per-address", 1)
    server = start_azul_server(*flags, http=True, test_mode=False)
    callers = ("192.0.2.1", "192.0.2.2", "192.0.2.3, 192.0.2.1")
    assert [call(server, "CreateMatch", x_forwarded_for=c)[0] for c in callers] == [200, 200, 429]


def test_a_wildcard_anywhere_but_first_in_a_host_is_refused():
    with pytest.raises(ValueError, match="only first"):
        normal_origin("https://pr-*.example.com")


@pytest.mark.parametrize("text", ["example.com", "https://a.example/app", "http://a:b", ""])
def test_an_origin_that_no_browser_would_send_is_refused(text):
    with pytest.raises(ValueError, match="not an origin"):
        normal_origin(text)
