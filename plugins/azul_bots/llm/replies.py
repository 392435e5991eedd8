"""Finds the move in whatever a model wrote."""

import re
import unicodedata

_LETTERS = {"blue": "B", "yellow": "Y", "red": "R", "black": "K", "white": "W"}
_COLOR = rf"\b({'|'.join(_LETTERS)})\b"
_SOURCE = r"(?:factory #?([1-9])\b|\bcent(?:er|re)\b)"
_TARGET = r"(?:(?:line|row) #?([1-5])\b|\bfloor\b)"
_GAP = r"[^.\n]{0,40}?"

_THINKING = re.compile(r"<think>.*?</think>", re.DOTALL)
_OTHER_KINDS = r"[1-5] ?@ ?[1-5]|[BYRKW] ?> ?[1-9]"
# A looser form counts only in a reply that has none of a stricter one.
_NOTATIONS = [
    re.compile(rf"(?<![A-Z0-9])(?:{take}|{_OTHER_KINDS})(?![A-Z0-9])", re.IGNORECASE)
    for take in (r"[1-9C][BYRKW][1-5F]", r"[1-9C][ ,-]*[BYRKW][ ,>-]*[1-5F]")
]
_IN_WORDS = re.compile(
    rf"(?:{_COLOR}{_GAP}{_SOURCE}|{_SOURCE}{_GAP}{_COLOR}){_GAP}{_TARGET}", re.IGNORECASE
)


def move_in(reply: str) -> str | None:
    """The last move in the reply, in notation. It need not be legal."""
    text = _THINKING.sub("", unicodedata.normalize("NFKC", reply))
    for notation in _NOTATIONS:
        if moves := notation.findall(text):
            move = re.sub(r"[ ,-]", "", moves[-1]).upper()
            return move if move[0] in _LETTERS.values() else move.replace(">", "")
    if takes := _IN_WORDS.findall(text):
        color, factory, or_factory, or_color, line = takes[-1]
        return f"{factory or or_factory or 'C'}{_LETTERS[(color or or_color).lower()]}{line or 'F'}"
    return None
