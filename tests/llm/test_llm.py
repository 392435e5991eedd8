import asyncio
import json
import random
import threading

import pytest

from azul import Game, Rules, Turn, Unavailable
from azul.rules import describe_rules, render_text
from azul_bots.llm import Llm
from tests.llm.provider import TOKENS, Provider, legal_moves

KEY = "sk-a-secret-of-some-length"


@pytest.fixture
def provider(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    started = []

    def start(model):
        replies = None if callable(model) else iter(model)
        started.append(Provider(model if replies is None else lambda _: next(replies)))
        return started[-1]

    yield start
    for server in started:
        server.close()


def turn_of(game):
    return Turn(game, game.to_move, 0, None, random.Random(0))


def test_an_illegal_move_is_explained_and_asked_for_again(provider, capsys):
    server = provider(["I take 2B1.", "No idea.", "So 1B2 or…", "Sorry: 1b2"])
    turn = turn_of(Game(seed=7))
    bot = Llm("m", server.url, retries=3, temperature="0.5", stop='["x"]', effort="low")
    assert asyncio.run(bot.choose(turn)) == "1B2"
    request = server.requests[-1]
    told = [message["content"] for message in request["messages"] if message["role"] == "user"]
    assert legal_moves(request) == list(map(str, turn.game.legal_moves()))
    for said, why in zip(told[1:], ["factory 2 has no blue", "no move", "cut off"], strict=True):
        assert why in said
    assert (request["temperature"], request["stop"], request["effort"]) == (0.5, ["x"], "low")
    assert turn.counts == {"tokens": 4 * TOKENS, "illegal_moves": 3}
    log = capsys.readouterr().err
    assert all(text in log for text in [*told, "Sorry: 1b2"])


@pytest.mark.slow
def test_no_outage_costs_a_try_or_grants_one_or_shows_the_key(provider, capsys):
    outages = [429, 500, "HANG", "CUT", "HALF", "EMPTY"]
    server = provider(["2B1", *outages, "2B2"])
    bot, turn = Llm("m", server.url, retries=1), turn_of(Game(seed=7))
    turn.seconds = 3.0

    async def play():
        for _ in outages:
            with pytest.raises(Unavailable):
                await bot.choose(turn)
        return await bot.choose(turn)

    assert asyncio.run(play()) == "2B2"
    assert turn.counts == {"tokens": 2 * TOKENS, "illegal_moves": 2, "retries": len(outages)}
    assert server.keys == {f"Bearer {KEY}"}
    assert KEY not in capsys.readouterr().err


def test_a_reply_of_another_shape_is_an_outage_and_no_crash(provider):
    shapes = [{"choices": ["1B2"]}, {"choices": [{"message": "1B2"}]}, {"choices": 1}]
    bot = Llm("m", provider(shapes).url)

    async def ask():
        for _ in shapes:
            with pytest.raises(Unavailable, match="no message"):
                await bot.choose(turn_of(Game(seed=7)))

    asyncio.run(ask())


def test_reasoning_alone_is_logged_and_no_empty_message_is_sent_back(provider, capsys):
    server = provider([{"choices": [{"message": {"content": None, "reasoning": "Hmm"}}]}, "1B2"])
    assert asyncio.run(Llm("m", server.url).choose(turn_of(Game(seed=7)))) == "1B2"
    assert all(message["content"] for message in server.requests[-1]["messages"])
    assert "Hmm" in capsys.readouterr().err


def test_a_line_break_after_the_key_is_no_part_of_it(provider, monkeypatch):
    server = provider(["1B2"])
    monkeypatch.setenv("OPENAI_API_KEY", f"{KEY}\r\n")
    assert asyncio.run(Llm("m", server.url).choose(turn_of(Game(seed=7)))) == "1B2"
    assert server.keys == {f"Bearer {KEY}"}


@pytest.mark.slow
def test_a_game_in_the_terminal_waits_out_an_outage(provider, run_azul):
    server = provider([503, "1B2"])
    bot = f"llm:model=m,base_url={server.url}"
    done = run_azul("play", bot, "--seed", 7, "--first", 2, input="quit\n")
    assert (done.returncode, len(server.requests)) == (0, 2), done.stderr
    assert "Your move" in done.stdout


def test_the_prompt_has_the_variant_and_can_lose_the_moves_or_be_replaced(provider, tmp_path):
    game = Game(seed=7, rules=Rules.parse("wall=mosaic1 factories=special"))
    server = provider(lambda _: str(game.legal_moves()[0]))
    (tmp_path / "prompt.txt").write_text('{position} Answer as {"move": {x}}', "utf-8-sig")

    async def ask():
        for options in ({"legal_moves": False}, {"prompt": str(tmp_path / "prompt.txt")}):
            await Llm("m", server.url, **options).choose(turn_of(game))

    asyncio.run(ask())
    plain, own = (request["messages"][0]["content"] for request in server.requests)
    assert describe_rules(game.rules) in plain
    assert "Legal moves" not in plain
    assert own == f'{render_text(game)} Answer as {{"move": {{x}}}}'


@pytest.mark.parametrize(
    "options",
    [
        {"api_key": KEY},
        {"base_url": f"https://me:{KEY}@example.com"},
        {"base_url": f"https://{KEY}@example.com"},
        {"retries": -1},
    ],
)
def test_a_key_is_refused_as_an_option(provider, options):
    with pytest.raises(ValueError, match=r"OPENAI_API_KEY|retries") as refusal:
        Llm("m", **options)
    assert KEY not in str(refusal.value)


@pytest.mark.slow
def test_a_fallible_model_loses_no_game_to_its_provider(provider, run_azul, tmp_path):
    rng, together = random.Random(1), threading.Barrier(4)
    sent = []

    def model(request):
        if len(server.requests) <= together.parties:
            together.wait(60)  # fails unless that many games wait at once
        luck = rng.random() if len(request["messages"]) == 1 else 1
        if luck < 0.04:
            sent.append(rng.choice([429, 503, "CUT"]))
        else:
            move = "9B1" if luck < 0.1 else rng.choice(legal_moves(request))
            sent.append(f"Hmm. 1B1 looks fine, but on reflection:\n\n**{move}**")
        return sent[-1]

    server, out = provider(model), tmp_path / "out"
    bot = f"llm:model=m,base_url={server.url}"
    done = run_azul(
        "tournament", bot, "greedy", "--games", 4, "--workers", 1, "--out", out, "--json"
    )
    [row] = [row for row in json.loads(done.stdout)["standings"] if row["name"] != "greedy"]
    replies = [reply for reply in sent if str(reply).startswith("Hmm")]
    assert (row["games"], row["forfeits"], together.broken) == (4, 0, False)
    assert row["counts"] == {
        "tokens": TOKENS * len(replies),
        "retries": len(sent) - len(replies),
        "illegal_moves": sum("9B1" in reply for reply in replies),
    }
    assert "The last moves:" in server.requests[-1]["messages"][0]["content"]
    written = [path.read_bytes() for path in out.rglob("*") if path.is_file()]
    assert not any(KEY.encode() in data for data in written)


@pytest.mark.slow
def test_a_wrong_key_stops_the_run_and_costs_no_game(provider, run_azul, tmp_path):
    server = provider(lambda _: 401)
    command = "tournament", f"llm:model=m,base_url={server.url}", "random", "--games", 2
    stopped = run_azul(*command, "--out", tmp_path / "out", "--json")
    assert stopped.returncode
    assert "401" in stopped.stderr
    assert KEY not in stopped.stderr
    server.model = lambda request: legal_moves(request)[0]
    rows = json.loads(run_azul(*command, "--out", tmp_path / "out", "--json").stdout)["standings"]
    assert [(row["games"], row["forfeits"]) for row in rows] == [(2, 0), (2, 0)]
