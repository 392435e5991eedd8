"""Reads a JSON request strictly, and says what is wrong with it and what would be right.

Protobuf's parser reads a text that stands for a message as a list of one-letter fields, so that
`"move": "3R2"` has "no field named 3" and `"clock": ""` passes. Nor does it list an enum's values.
"""

import json
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from typing import Any

from google.protobuf import json_format
from google.protobuf.message import Message

from azul.service.errors import invalid
from azul.v1.play_pb2 import PlayRequest
from azul.wire.json_lines import USUAL_ANSWER

_MOST_VALUES = 20_000  # twice those of the longest script of deals; each takes microseconds to read


def parse_json(kind: type[Message], data: bytes) -> Message:
    """Raises `ApiError`, also for a misspelled field."""
    try:
        fields = json.loads(data or b"{}")
        if any(islice(_check_message(fields, kind.DESCRIPTOR, ""), _MOST_VALUES, None)):
            raise ValueError(f"the body holds more than {_MOST_VALUES} values")
        return json_format.ParseDict(fields, kind())
    except RecursionError:
        raise invalid("the body is nested too deeply") from None
    except Exception as error:  # protobuf lets many kinds through, beside its ParseError
        raise invalid(" ".join(str(error).split()).encode(errors="replace").decode()) from None


def usual_answer(text: str) -> PlayRequest | None:
    """`parse_json` for the form that nearly every answer has, or None for any other text."""
    if (usual := USUAL_ANSWER.fullmatch(text)) is None:
        return None
    request = PlayRequest.FromString(_answer_with(usual[2]))
    request.answer.turn = int(usual[1])
    return request


@lru_cache(maxsize=2048)
def _answer_with(move: str) -> bytes:
    return parse_json(PlayRequest, b'{"answer":{"move":%b}}' % move.encode()).SerializeToString()


def _check_message(value: object, message: Any, path: str) -> Iterator[str]:
    """Yields the path of each value, as it checks them. Scalars are left to the parser."""
    where = f"`{path}`" if path else "the body"
    if not isinstance(value, dict):
        raise ValueError(f"{where} must be a JSON object, not {_shown(value)}; {_offer(message)}")
    _drop_unused_members(value, message)
    for name, item in value.items():
        field = message.fields_by_camelcase_name.get(name) or message.fields_by_name.get(name)
        if field is None:
            raise ValueError(f"{where} has no field {_shown(name)}; {_offer(message)}")
        if item is None:
            continue
        inner = f"{path}.{name}" if path else name
        if not field.is_repeated:
            value[name] = _spelled_out(item, field)
            yield from _check_item(value[name], field, inner)
        elif field.message_type is not None and field.message_type.GetOptions().map_entry:
            if not isinstance(item, dict):
                raise ValueError(f"`{inner}` must be a JSON object, not {_shown(item)}")
            yield from (f"{inner}.{key}" for key in item)
        elif isinstance(item, list):
            for index, each in enumerate(item):
                item[index] = _spelled_out(each, field)
                yield from _check_item(item[index], field, f"{inner}[{index}]")
        else:
            raise ValueError(f"`{inner}` must be a list, not {_shown(item)}")


def _spelled_out(item: object, field: Any) -> object:
    """A message that has a `text`, as rules and a deal have, may be given as just that."""
    has_text = field.message_type is not None and "text" in field.message_type.fields_by_name
    return {"text": item} if has_text and isinstance(item, str) else item


def _drop_unused_members(value: dict[str, Any], message: Any) -> None:
    """A game engine's serializer writes every member of a oneof, the unused ones as 0 or false."""
    for oneof in message.oneofs:
        names = (name for field in oneof.fields for name in (field.json_name, field.name))
        given = [name for name in dict.fromkeys(names) if value.get(name) is not None]
        # If all are blank, a number stays, since seat 0 is a choice and false is none.
        given.sort(key=lambda name: (not _is_blank(value[name]), type(value[name]) is int))
        for name in given[:-1]:
            if _is_blank(value[name]):
                del value[name]


def _is_blank(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_blank, value.values()))
    return not value or (isinstance(value, str) and value.endswith("_UNSPECIFIED"))


def _check_item(item: object, field: Any, path: str) -> Iterator[str]:
    yield path
    if field.message_type is not None:
        yield from _check_message(item, field.message_type, path)
    elif field.enum_type is not None and type(item) is not int:
        names = [value.name for value in field.enum_type.values]
        if item not in names:
            # The first is the unspecified one, which nobody means.
            raise ValueError(f"`{path}` must be one of {', '.join(names[1:])}, not {_shown(item)}")


def _offer(message: Any) -> str:
    return "it takes " + (", ".join(field.json_name for field in message.fields) or "no field")


def _shown(value: object) -> str:
    text = json.dumps(value, ensure_ascii=False)
    return text if len(text) <= 40 else text[:37] + "..."
