"""Turns a data set's JSON lines into Parquet and back, a block at a time."""

import json
from pathlib import Path

import pyarrow as pa
import pyarrow.json
import pyarrow.parquet

from azul.files import replacing

_COLUMNS = {
    "game": pa.int64(),
    "number": pa.int32(),
    "seat": pa.int8(),
    "position": pa.string(),
    "move": pa.string(),
    "action": pa.int16(),
    "outcome": pa.float64(),
    "scores": pa.list_(pa.int16()),
}
_VALUES = {"legal_moves": pa.list_(pa.string()), "values": pa.list_(pa.float64())}
_BLOCK_BYTES = 8 << 20  # of lines, which make one row group


def from_lines(lines: Path, path: Path, with_values: bool) -> None:
    schema = pa.schema(_COLUMNS | (_VALUES if with_values else {}))
    parsing = pa.json.ParseOptions(explicit_schema=schema)
    with (
        lines.open("rb") as file,
        replacing(path) as out,
        pa.parquet.ParquetWriter(out, schema) as writer,
    ):
        while block := file.read(_BLOCK_BYTES) + file.readline():
            writer.write_table(pa.json.read_json(pa.BufferReader(block), parse_options=parsing))


def to_lines(path: Path, lines: Path) -> int:
    """Returns how many bytes they take."""
    with replacing(lines) as out, pa.parquet.ParquetFile(path) as file:
        for batch in file.iter_batches(4096):
            out.writelines(f"{json.dumps(row)}\n".encode() for row in batch.to_pylist())
    return lines.stat().st_size
