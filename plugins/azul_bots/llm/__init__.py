"""The `llm` bot: a language model behind a chat completions API."""

import json
import os
import sys
from importlib.util import find_spec
from pathlib import Path
from time import monotonic
from urllib.parse import urlsplit

from azul import IllegalMove, Turn, Unavailable
from azul.rules import describe_move
from azul_bots.llm.prompts import PROMPT, correction, prompt_for
from azul_bots.llm.replies import move_in

_CLOCK_SHARE = 0.9  # a provider that hangs must be given up on before the referee's clock ends


class Llm:
    """A language model behind a chat completions API, with its key in OPENAI_API_KEY.

    Options that are not named here are the provider's own, and go into each request.
    """

    hosted = False  # whoever could name `base_url` to a server would be sent its key

    def __init__(
        self,
        model: str,
        base_url: str | None = None,
        key_variable: str = "OPENAI_API_KEY",
        legal_moves: bool = True,
        prompt: str | None = None,
        history: int = 6,
        retries: int = 2,
        timeout: float = 120.0,
        **settings: str,
    ) -> None:
        if find_spec("openai") is None:
            raise ValueError('it needs openai: run pip install "azul-arena[llm]"')
        _check_address(base_url, key_variable)
        if {"key", "api_key", "token"} & settings.keys():
            raise ValueError(f"options are stored and shown, so put the key in {key_variable}")
        if retries < 0 or history < 0 or timeout <= 0:
            raise ValueError("retries and history must be 0 or more, and timeout above 0")
        self._model, self._base_url, self._key_variable = model, base_url, key_variable
        self._settings = {name: _json_or_text(text) for name, text in settings.items()}
        self._template = PROMPT if prompt is None else _read_prompt(Path(prompt))
        self._lists_moves, self._history = legal_moves, history
        self._retries, self._timeout = retries, timeout
        self._last_moves: list[str] = []
        # This turn's exchange outlasts an outage, so that one grants the model no more tries.
        self._turn: int | None = None
        self._messages: list[dict[str, str]] = []

    async def choose(self, turn: Turn) -> str:
        """With its tries used up, it gives the referee the model's last answer as it is."""
        deadline = monotonic() + _CLOCK_SHARE * (turn.seconds or float("inf"))
        if turn.number != self._turn:
            self._begin(turn)
        while True:
            text, is_whole = await self._ask(turn, min(self._timeout, deadline - monotonic()))
            move = move_in(text) if is_whole else None
            problem = _problem_with(move, turn) if is_whole else "Your reply was cut off."
            if move and not problem:
                self._last_moves.append(f"You: {move}, {describe_move(turn.game, move)}")
                return move
            turn.counts["illegal_moves"] += 1
            if len(self._messages) // 2 > self._retries:
                return move or "no move"
            self._say("user", correction(problem, turn.game, self._lists_moves))

    def _begin(self, turn: Turn) -> None:
        for before, move in turn.last_moves:
            name = f"Player {before.to_move + 1}"
            self._last_moves.append(f"{name}: {move}, {describe_move(before, move)}")
        del self._last_moves[: max(0, len(self._last_moves) - self._history)]
        self._turn, self._messages = turn.number, []
        self._say(
            "user", prompt_for(self._template, turn.game, self._last_moves, self._lists_moves)
        )

    async def _ask(self, turn: Turn, seconds: float) -> tuple[str, bool]:
        from azul_bots.llm.provider import complete  # its library is slow to import

        key = os.environ.get(self._key_variable, "").strip()  # a file may have added a line break
        request = {"model": self._model, "messages": self._messages, "extra_body": self._settings}
        try:
            reply = await complete(self._base_url, key, request, seconds)
        except Unavailable as outage:
            turn.counts["retries"] += 1
            print(f"[outage]\n{outage}", file=sys.stderr)
            raise
        turn.counts["tokens"] += reply.tokens
        if reply.reasoning:
            print(f"[reasoning]\n{reply.reasoning}", file=sys.stderr)
        self._say("assistant", reply.text.strip() or "(nothing)")  # providers refuse empty ones
        return reply.text, reply.is_whole

    def _say(self, role: str, text: str) -> None:
        """What a bot prints is kept in its log."""
        self._messages.append({"role": role, "content": text})
        print(f"[{role}]\n{text}", file=sys.stderr)


def _problem_with(move: str | None, turn: Turn) -> str:
    if move is None:
        return "Your reply holds no move."
    try:
        turn.game.preview(move)
    except IllegalMove as error:
        return f"{move} is illegal: {error.message}."
    return ""


def _check_address(base_url: str | None, key_variable: str) -> None:
    if base_url is None:
        if not os.environ.get(key_variable) and not os.environ.get("OPENAI_BASE_URL"):
            raise ValueError(f"set {key_variable}, or give a local server's base_url")
        return
    parts = urlsplit(base_url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("base_url must be like http://127.0.0.1:8080/v1")
    if parts.username or parts.password:
        raise ValueError(f"options are stored and shown, so put the key in {key_variable}")


def _json_or_text(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return text


def _read_prompt(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except (OSError, UnicodeError) as error:
        raise ValueError(f"prompt must name a file of UTF-8 text: {error}") from None
