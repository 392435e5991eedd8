"""Writes docs/reference/api.md from the comments of the contract."""

import re
from collections.abc import Iterator

from google.protobuf import descriptor_pb2 as pb

_Field = pb.FieldDescriptorProto
_INTRODUCTION = """\
<!-- Generated from proto/azul/v1 by `make generate`: do not edit. -->
# API reference

The package is `azul.v1`. A seat is an index from 0; factories, lines, columns and rounds count from
1. Over HTTP, a call is `POST /azul.v1.SERVICE/METHOD`, and JSON spells a field `matchId` (requests
may also say `match_id`) and a 64-bit number as a string.
[Embedding](../apps/embedding.md) is the guide.

[Services](#services) · [Messages](#messages) · [Enums](#enums) · [Error reasons](#errorreason)
"""


class CommentedFile:
    def __init__(self, file: pb.FileDescriptorProto) -> None:
        self.proto = file
        self._comments = {
            tuple(at.path): at.leading_comments for at in file.source_code_info.location
        }

    def comment(self, *path: int) -> str:
        paragraphs = re.split(r"\n\s*\n", self._comments.get(path, "").strip())
        return "\n\n".join(" ".join(paragraph.split()) for paragraph in paragraphs)


def reference(files: pb.FileDescriptorSet) -> str:
    ours = [CommentedFile(file) for file in files.file]
    lines = [_INTRODUCTION]
    for title, section in (("Services", _services), ("Messages", _messages), ("Enums", _enums)):
        lines.append(f"## {title}\n")
        for file in ours:
            lines += section(file)
    return "\n".join(lines)


def _link(type_name: str) -> str:
    name = type_name.removeprefix(".azul.v1.")
    return f"`{name[1:]}`" if name == type_name else f"[{name}](#{name.lower()})"


def _services(file: CommentedFile) -> Iterator[str]:
    for i, service in enumerate(file.proto.service):
        path = (file.proto.SERVICE_FIELD_NUMBER, i)
        yield f"### {service.name}\n\n{file.comment(*path)}\n"
        for j, method in enumerate(service.method):
            takes = "stream " * method.client_streaming + _link(method.input_type)
            gives = "stream " * method.server_streaming + _link(method.output_type)
            comment = file.comment(*path, service.METHOD_FIELD_NUMBER, j)
            yield f"#### {method.name}\n\n{takes} → {gives}\n\n{comment}\n"


def _messages(file: CommentedFile) -> Iterator[str]:
    for i, message in enumerate(file.proto.message_type):
        path = (file.proto.MESSAGE_TYPE_FIELD_NUMBER, i)
        yield f"### {message.name}\n\n{file.comment(*path)}\n"
        if message.field:
            yield "| field | type | meaning |\n|---|---|---|"
            for j, field in enumerate(message.field):
                comment = file.comment(*path, message.FIELD_FIELD_NUMBER, j)
                yield f"| `{field.name}` | {_type(message, field)} | {comment} |"
            yield ""


def _type(message: pb.DescriptorProto, field: pb.FieldDescriptorProto) -> str:
    scalar = _Field.Type.Name(field.type).removeprefix("TYPE_").lower()
    name = _link(field.type_name) if field.type_name else scalar
    for nested in message.nested_type:
        if nested.options.map_entry and field.type_name.endswith(f".{message.name}.{nested.name}"):
            key, value = (_type(nested, part) for part in nested.field)
            return f"map from {key} to {value}"
    if field.label == _Field.LABEL_REPEATED:
        return f"repeated {name}"
    if field.proto3_optional:
        return f"optional {name}"
    if field.HasField("oneof_index"):
        return f"{name}, one of *{message.oneof_decl[field.oneof_index].name}*"
    return name


def _enums(file: CommentedFile) -> Iterator[str]:
    for i, enum in enumerate(file.proto.enum_type):
        path = (file.proto.ENUM_TYPE_FIELD_NUMBER, i)
        yield f"### {enum.name}\n\n{file.comment(*path)}\n"
        yield "| value | number | meaning |\n|---|---|---|"
        for j, value in enumerate(enum.value):
            comment = file.comment(*path, enum.VALUE_FIELD_NUMBER, j)
            yield f"| `{value.name}` | {value.number} | {comment} |"
        yield ""
