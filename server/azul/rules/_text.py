"""Text as people save it: any common encoding and line ending, and names in any script."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

LONGEST_NAME = 64
LONGEST_LINE = 65_536

_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_SNIFFED_BYTES = 256
_LINE_END = re.compile("\r\n|\r|\n")
_UNDECODED = re.compile("[\udc80-\udcff]+")
# Controls, line separators, lone surrogates, the BOM, and what reverses the text around it.
_UNPRINTABLE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


def check_name(name: str) -> str:
    """Return a player's name if it can be shown and recorded, or raise ValueError."""
    if not name.strip():
        raise ValueError("a name cannot be empty")
    if len(name) > LONGEST_NAME:
        raise ValueError(f"a name has at most {LONGEST_NAME} characters")
    if found := _UNPRINTABLE.search(name):
        raise ValueError(f"a name cannot hold the control character {found.group()!a}")
    return name


def decode_text(data: bytes) -> str:
    """Decode UTF-8, UTF-16 or UTF-32 and drop a BOM. Stray bytes are read as Windows-1252."""
    return "".join(decode_chunks([data]))


def decode_chunks(chunks: Iterable[bytes]) -> Iterator[str]:
    """`decode_text` for a stream."""
    rest = iter(chunks)
    head = b""
    while len(head) < _SNIFFED_BYTES and (chunk := next(rest, None)) is not None:
        head += chunk
    encoding = _encoding(head[:_SNIFFED_BYTES])
    errors = "surrogateescape" if encoding.startswith("utf-8") else "replace"
    decoder = codecs.getincrementaldecoder(encoding)(errors)
    for chunk in chain([head], rest):
        yield _UNDECODED.sub(_as_windows, decoder.decode(chunk))
    yield _UNDECODED.sub(_as_windows, decoder.decode(b"", final=True))


def _encoding(head: bytes) -> str:
    for bom, encoding in _BOMS:
        if head.startswith(bom):
            return encoding
    # Without a BOM, UTF-16 shows by the zero byte of each space, digit and Latin letter.
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) * 16 > len(head):
        return "utf-16-le" if odd > even else "utf-16-be"
    return "utf-8"


def _as_windows(undecoded: re.Match[str]) -> str:
    return undecoded.group().encode("utf-8", "surrogateescape").decode("cp1252", "replace")


def split_lines(chunks: Iterable[str]) -> Iterator[str]:
    """The lines of a stream. A line past LONGEST_LINE comes out cut, but still too long."""
    pending = ""
    for chunk in chunks:
        pending += chunk
        # A CR at the end may be half of a CRLF.
        held = "\r" if pending.endswith("\r") else ""
        *lines, pending = _LINE_END.split(pending.removesuffix("\r"))
        yield from lines
        if len(pending) > LONGEST_LINE:
            break
        pending += held
    yield pending.removesuffix("\r")
