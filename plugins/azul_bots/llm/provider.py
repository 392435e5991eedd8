"""One request to a provider. Whatever goes wrong there is an outage, and never the model's loss."""

import asyncio
import math
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple

import openai

from azul import Unavailable

_PASSING = (408, 409, 429)  # and every status from 500


class Reply(NamedTuple):
    text: str
    reasoning: str  # which some providers give apart from the text
    is_whole: bool  # False if the model ran out of tokens
    tokens: int


async def complete(
    base_url: str | None, key: str, request: dict[str, Any], seconds: float
) -> Reply:
    """Raises `Unavailable`. No text that comes back holds the key."""

    def hide(text: object) -> str:
        # A local server may be given any word as its key, which a move could also hold.
        return str(text or "").replace(key, "[key]") if len(key) >= 8 else str(text or "")

    try:
        async with asyncio.timeout(seconds):
            answer = await _client(base_url, key).chat.completions.create(**request)
    except TimeoutError:
        raise Unavailable(f"no reply within {seconds:.3g} s") from None
    except openai.APIStatusError as error:
        raise Unavailable(hide(error.message)[:500], _pause_after(error)) from None
    except (openai.APIError, ValueError) as error:  # a reply that was cut short is no JSON
        raise Unavailable(hide(f"{error} {error.__cause__ or ''}").strip()[:500]) from None
    try:  # the client does not check that a reply has the shape that it should
        choice = answer.choices[0]
        text, others = choice.message.content, choice.message.model_extra
        if choice.finish_reason != "error":
            reasoning = others.get("reasoning_content") or others.get("reasoning")
            tokens = int(getattr(answer.usage, "total_tokens", 0) or 0)
            return Reply(hide(text), hide(reasoning), choice.finish_reason != "length", tokens)
    except (AttributeError, LookupError, TypeError, ValueError):
        pass
    raise Unavailable(f"the reply holds no message: {hide(answer)[:300]}")


def _pause_after(error: openai.APIStatusError) -> float | None:
    """Waiting mends no wrong key, model or setting, so those stop the run at once."""
    if error.status_code < 500 and error.status_code not in _PASSING:
        return math.inf
    with suppress(KeyError, ValueError):
        return float(error.response.headers["retry-after"])
    return None


@cache
def _client(base_url: str | None, key: str) -> openai.AsyncOpenAI:
    """The games of a process share its connections. The referee does the waiting and retrying."""
    return openai.AsyncOpenAI(base_url=base_url, api_key=key or "none", max_retries=0, timeout=None)
