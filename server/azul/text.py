"""Text as people save it, and names in any script."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain
from typing import IO

LONGEST_NAME = 64

# Unicode, and the code pages in which Windows saves text.
_ENCODINGS = [
    "ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le",
    "utf-32-be", "cp1250", "cp1251", "cp1252", "cp1253", "cp1254", "cp1255", "cp1256",
    "iso8859-8", "cp874", "cp932", "gbk", "cp949", "big5",
]  # fmt: skip
_BLOCK_BYTES, _SAMPLE_BYTES = 8192, 64 * 1024
# Programs wrap these around a name that is copied from them. Nobody typed them or can see them.
_PASTED_MARKS = re.compile("[\u202a-\u202d\u2066-\u2069\ufeff]")
# Controls, line separators, lone surrogates, the BOM, and what turns the text around it.
_UNSAFE = re.compile("[\0-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff]")


def encoding_of(data: bytes) -> str:
    """The name of the encoding that the text is most likely in. Raises `UnicodeError`."""
    if _is_ascii(data):
        return "ascii"  # spares most commands the tenth of a second that chardet takes to load
    import chardet

    found = chardet.detect(
        data, max_bytes=len(data), include_encodings=_ENCODINGS, prefer_superset=True
    )
    if found["encoding"] is None:
        raise UnicodeError("this is not text in an encoding that we read: save it as UTF-8")
    return found["encoding"]


def decode_text(data: bytes) -> str:
    """The text, without a byte order mark. Raises `UnicodeError`."""
    return data.decode(encoding_of(data))


def decode_stream(file: IO[bytes]) -> Iterator[str]:
    """`decode_text` for a file of any size, judged by its start and by where it leaves ASCII."""
    start = b""
    while block := _read(file, _BLOCK_BYTES):
        if not _is_ascii(block):
            block += _read(file, _SAMPLE_BYTES)
            rest = iter(lambda: file.read(_BLOCK_BYTES), b"")
            yield from codecs.iterdecode(chain([block], rest), encoding_of(start + block))
            return
        if len(start) < _SAMPLE_BYTES:
            start += block
        yield block.decode()


def _read(file: IO[bytes], size: int) -> bytes:
    """A pipe may give less than was asked for."""
    data = b""
    while len(data) < size and (more := file.read(size - len(data))):
        data += more
    return data


def _is_ascii(data: bytes) -> bool:
    return data.isascii() and b"\0" not in data


def check_name(name: str) -> str:
    """Returns a player's name without pasted direction marks, or raises `ValueError`."""
    if not name.isascii():
        name = _PASTED_MARKS.sub("", name)
    if not name.strip():
        raise ValueError("a name cannot be empty")
    if len(name) > LONGEST_NAME:
        raise ValueError(f"a name has at most {LONGEST_NAME} characters")
    if found := _UNSAFE.search(name):
        raise ValueError(f"a name cannot hold the control character {found.group()!a}")
    return name


def repair_name(name: str) -> str:
    """The nearest name that `check_name` takes, for one that comes from a file's name or the like.

    It is empty if nothing is left.
    """
    return _UNSAFE.sub(" ", _PASTED_MARKS.sub("", name)).strip()[:LONGEST_NAME].strip()


def legible(text: str) -> str:
    """Escapes what could drive a terminal or turn the text around, and keeps every name whole."""
    return _UNSAFE.sub(lambda found: repr(found[0])[1:-1], text)
