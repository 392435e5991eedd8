"""Writes clients/web/api.d.ts: the JSON form of the contract, as TypeScript types."""

from collections.abc import Iterator

from google.protobuf import descriptor_pb2 as pb

_Field = pb.FieldDescriptorProto

_INTRODUCTION = """\
// Generated from proto/azul/v1 by `make generate`: do not edit.
// docs/reference/api.md explains each field.
// A reply holds every field but those of a `oneof`, `optional` ones and messages that are not set.
declare namespace Azul {
  /** A request may leave out any field, at any depth. */
  type Sparse<T> = T extends (infer Item)[] ? Sparse<Item>[] : { [K in keyof T]?: Sparse<T[K]> };
"""

# Protocol buffers can't say that a field which holds a message is always set. These are, in every
# reply that the web table reads them from. Any other such field is typed as one that may be absent.
_ALWAYS_SET = {
    "Candidate": {"move"},
    "CreateMatchResponse": {"match"},
    "Ended": {"result"},
    "EvaluateResponse": {"state", "layout"},
    "Frame": {"event", "state"},
    "GameState": {"bag", "lid"},
    "GetGameResponse": {"game", "replay"},
    "GetLeagueResponse": {"rules", "clock"},
    "GetMatchResponse": {"match"},
    "GetVersionResponse": {"version"},
    "Match": {"rules", "state", "layout"},
    "Moved": {"move", "effect"},
    "PreviewMoveResponse": {"effect"},
    "RematchResponse": {"match"},
    "ReplayResponse": {"match", "start"},
    "ReviewMoveResponse": {"review"},
}

# JSON spells 64-bit integers and bytes as strings.
_SCALARS = {
    _Field.TYPE_BOOL: "boolean",
    _Field.TYPE_BYTES: "string",
    _Field.TYPE_DOUBLE: "number",
    _Field.TYPE_FLOAT: "number",
    _Field.TYPE_INT32: "number",
    _Field.TYPE_INT64: "string",
    _Field.TYPE_STRING: "string",
    _Field.TYPE_UINT32: "number",
    _Field.TYPE_UINT64: "string",
}
_WELL_KNOWN = {".google.protobuf.Timestamp": "string", ".google.protobuf.Duration": "string"}


def declarations(files: pb.FileDescriptorSet) -> str:
    lines = [_INTRODUCTION]
    for file in files.file:
        for enum in file.enum_type:
            values = "".join(f'\n    | "{value.name}"' for value in enum.value)
            lines.append(f"  type {enum.name} ={values};")
        for message in file.message_type:
            lines += [f"  interface {message.name} {{", *_fields(message), "  }"]
    lines += ["", "  /** The calls with one request and one reply. */", "  interface Calls {"]
    for file in files.file:
        for service in file.service:
            lines += _calls(service)
    return "\n".join([*lines, "  }", "}", ""])


def _fields(message: pb.DescriptorProto) -> Iterator[str]:
    maps = {entry.name: entry for entry in message.nested_type if entry.options.map_entry}
    for field in message.field:
        kind = _type(field)
        if kind in maps:
            yield f"    {field.json_name}: Record<string, {_type(maps[kind].field[1])}>;"
        elif field.label == _Field.LABEL_REPEATED:
            yield f"    {field.json_name}: {kind}[];"
        elif _may_be_absent(message, field):
            yield f"    {field.json_name}?: {kind};"
        else:
            yield f"    {field.json_name}: {kind};"


def _may_be_absent(message: pb.DescriptorProto, field: pb.FieldDescriptorProto) -> bool:
    if field.HasField("oneof_index"):  # which an `optional` field has too
        return True
    always_set = field.name in _ALWAYS_SET.get(message.name, ())
    return field.type == _Field.TYPE_MESSAGE and not always_set


def _type(field: pb.FieldDescriptorProto) -> str:
    if not field.type_name:
        return _SCALARS[field.type]
    return _WELL_KNOWN.get(field.type_name) or _short(field.type_name)


def _calls(service: pb.ServiceDescriptorProto) -> Iterator[str]:
    for method in service.method:
        if not (method.client_streaming or method.server_streaming):
            request, reply = _short(method.input_type), _short(method.output_type)
            types = f"request: Sparse<{request}>; reply: {reply}"
            yield f'    "{service.name}/{method.name}": {{ {types} }};'


def _short(type_name: str) -> str:
    return type_name.rpartition(".")[2]
