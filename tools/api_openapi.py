"""Writes server/azul/v1/openapi.json: the calls that are a plain POST of JSON, in OpenAPI 3.0."""

import json
from typing import Any

from api_reference import CommentedFile
from google.protobuf import descriptor_pb2 as pb

_Field = pb.FieldDescriptorProto
_Schema = dict[str, Any]

_DESCRIPTION = """\
Generated from the contract in proto/azul/v1. A seat is an index from 0; factories, lines, columns \
and rounds count from 1. A request may leave out any field. A reply holds zeros and empty lists \
too. Streams are not described here: poll instead, or use a client for Connect or gRPC-Web."""

# JSON spells a 64-bit integer as a string.
_SCALARS: dict[int, _Schema] = {
    _Field.TYPE_BOOL: {"type": "boolean"},
    _Field.TYPE_BYTES: {"type": "string", "format": "byte"},
    _Field.TYPE_DOUBLE: {"type": "number", "format": "double"},
    _Field.TYPE_FLOAT: {"type": "number", "format": "float"},
    _Field.TYPE_INT32: {"type": "integer", "format": "int32"},
    _Field.TYPE_INT64: {"type": "string", "pattern": "^-?[0-9]+$"},
    _Field.TYPE_STRING: {"type": "string"},
    _Field.TYPE_UINT32: {"type": "integer", "format": "int64", "minimum": 0},
    _Field.TYPE_UINT64: {"type": "string", "pattern": "^[0-9]+$"},
}
_WELL_KNOWN: dict[str, _Schema] = {
    ".google.protobuf.Timestamp": {"type": "string", "format": "date-time"},
    ".google.protobuf.Duration": {"type": "string", "pattern": r"^-?[0-9]+(\.[0-9]+)?s$"},
}
_REFUSAL = {
    "type": "object",
    "description": "Why a call failed. The header `Azul-Reason` names the stable reason.",
    "required": ["code", "message"],
    "properties": {
        "code": {"type": "string", "description": "The gRPC status, such as `not_found`."},
        "message": {"type": "string", "description": "A sentence for people."},
    },
}
_REFUSED = {
    "description": "The call failed.",
    "headers": {
        "Azul-Reason": {
            "description": "A name of `ErrorReason` without its prefix, such as `LINE_FULL`."
            " It is absent if the request reached no call.",
            "schema": {"type": "string"},
        }
    },
    "content": {"application/json": {"schema": {"$ref": "#/components/schemas/CallError"}}},
}


def openapi(files: pb.FileDescriptorSet) -> str:
    paths: _Schema = {}
    schemas: _Schema = {"CallError": _REFUSAL}
    tags = []
    for file in map(CommentedFile, files.file):
        proto = file.proto
        for i, service in enumerate(proto.service):
            at = (proto.SERVICE_FIELD_NUMBER, i)
            tags.append({"name": service.name, "description": file.comment(*at)})
            for j, method in enumerate(service.method):
                if not (method.client_streaming or method.server_streaming):
                    comment = file.comment(*at, service.METHOD_FIELD_NUMBER, j)
                    path = f"/{proto.package}.{service.name}/{method.name}"
                    paths[path] = {"post": _operation(service, method, comment)}
        for i, message in enumerate(proto.message_type):
            schemas[message.name] = _message(file, message, proto.MESSAGE_TYPE_FIELD_NUMBER, i)
        for i, enum in enumerate(proto.enum_type):
            schemas[enum.name] = _enum(file, enum, proto.ENUM_TYPE_FIELD_NUMBER, i)
    description = {
        "openapi": "3.0.3",
        "info": {"title": "Azul Arena", "version": "v1", "description": _DESCRIPTION},
        "security": [{}, {"key": []}],  # the first means that a server may want no key
        "tags": tags,
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "responses": {"Failure": _REFUSED},
            "schemas": schemas,
        },
    }
    return json.dumps(description, indent=1) + "\n"


def _operation(
    service: pb.ServiceDescriptorProto, method: pb.MethodDescriptorProto, comment: str
) -> _Schema:
    def content(type_name: str) -> _Schema:
        return {"application/json": {"schema": _reference(type_name)}}

    return {
        "operationId": method.name,
        "tags": [service.name],
        "description": comment,
        "requestBody": {"required": True, "content": content(method.input_type)},
        "responses": {
            "200": {"description": "The reply.", "content": content(method.output_type)},
            "default": {"$ref": "#/components/responses/Failure"},
        },
    }


def _message(file: CommentedFile, message: pb.DescriptorProto, *at: int) -> _Schema:
    maps = {entry.name: entry for entry in message.nested_type if entry.options.map_entry}
    properties = {}
    for j, field in enumerate(message.field):
        if entry := maps.get(field.type_name.rpartition(".")[2]):
            schema = {"type": "object", "additionalProperties": _value(entry.field[1])}
        elif field.label == _Field.LABEL_REPEATED:
            schema = {"type": "array", "items": _value(field)}
        else:
            schema = _value(field)
        if "$ref" in schema:  # OpenAPI 3.0 ignores whatever stands beside a reference
            schema = {"allOf": [schema]}
        comment = file.comment(*at, message.FIELD_FIELD_NUMBER, j)
        if field.HasField("oneof_index") and not field.proto3_optional:
            group = [
                f"`{other.json_name}`"
                for other in message.field
                if other.HasField("oneof_index") and other.oneof_index == field.oneof_index
            ]
            comment += f" At most one of {', '.join(group)} is set."
        properties[field.json_name] = {**schema, "description": comment}
    return {"type": "object", "description": file.comment(*at), "properties": properties}


def _enum(file: CommentedFile, enum: pb.EnumDescriptorProto, *at: int) -> _Schema:
    lines = [
        f"- `{value.name}`: {file.comment(*at, enum.VALUE_FIELD_NUMBER, j)}"
        for j, value in enumerate(enum.value)
    ]
    return {
        "type": "string",
        "description": "\n".join([file.comment(*at), "", *lines]),
        "enum": [value.name for value in enum.value],
    }


def _value(field: pb.FieldDescriptorProto) -> _Schema:
    if not field.type_name:
        return _SCALARS[field.type]
    return _WELL_KNOWN.get(field.type_name) or _reference(field.type_name)


def _reference(type_name: str) -> _Schema:
    return {"$ref": f"#/components/schemas/{type_name.rpartition('.')[2]}"}
