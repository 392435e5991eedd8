"""Reads TOML as people save and type it, for `bot.toml` and tournament files."""

import re
import tomllib
from typing import Any

from azul.text import decode_text

_MOST_KEY_PARTS = 32  # tomllib's time and memory grow with the square of a dotted key's length
_STRING_OR_COMMENT = re.compile(
    r'"""(?:[^"\\]|\\[\s\S]|"(?!""))*+"{0,5}'
    r"|'''(?:[^']|'(?!''))*+'{0,5}"
    r'|"(?:[^"\\\n]|\\.)*+"?'
    r"|'[^'\n]*+'?"
    r"|#.*"
)
_LONG_KEY = re.compile(rf"(?:\.[ \t]*+[\w-]++[ \t]*+){{{_MOST_KEY_PARTS}}}")


def parse_toml(data: bytes) -> dict[str, Any]:
    """Raises a `ValueError` that quotes the wrong line and says what to write."""
    text = re.sub(r"\r\n?", "\n", decode_text(data)).rstrip("\x1a")
    text = re.sub(r"(?m)^[\w \t\xa0-]*=[ \t\xa0]*", lambda key: key[0].replace("\xa0", " "), text)
    if _LONG_KEY.search(_STRING_OR_COMMENT.sub("_", text)):
        raise ValueError(f"a key has more than {_MOST_KEY_PARTS} parts with dots between them")
    try:
        return tomllib.loads(text)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None
    except tomllib.TOMLDecodeError as error:
        at = re.search(r"at line (\d+)", str(error))
        line = text.split("\n")[int(at[1]) - 1] if at else text.rstrip().rpartition("\n")[2]
        if re.search("[‘’“”\xa0]", line):
            hint = "use plain quotes and spaces"
        elif "\\" in line:
            hint = "put a path with backslashes in 'single quotes'"
        elif "twice" in str(error) or "overwrite" in str(error):
            hint = "give each key once"
            if "[entrant" in text.lower():
                hint += ", and start each entrant with [[entrant]]"
        else:
            hint = 'write key = "text", key = 0.5 or key = true'
        raise ValueError(f"{error}, in `{line.strip()[:80]}`: {hint}") from None
