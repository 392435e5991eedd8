"""Adds a data set's JSON lines to its Parquet file, a block at a time."""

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


def add_lines(lines: Path, path: Path, with_values: bool) -> None:
    """Parquet can't be appended to, so the rows that the file has are copied."""
    schema = pa.schema(_COLUMNS | (_VALUES if with_values else {}))
    parsing = pa.json.ParseOptions(explicit_schema=schema)
    with (
        lines.open("rb") as file,
        replacing(path) as out,
        pa.parquet.ParquetWriter(out, schema) as writer,
    ):
        if path.exists() and path.stat().st_size:
            with pa.parquet.ParquetFile(path) as earlier:
                for group in range(earlier.num_row_groups):
                    writer.write_table(earlier.read_row_group(group))
        while block := file.read(_BLOCK_BYTES) + file.readline():
            writer.write_table(pa.json.read_json(pa.BufferReader(block), parse_options=parsing))


def last_game(path: Path) -> int:
    """Its number, or 0 if there is none. Raises ValueError if the file is not Parquet."""
    if not (path.exists() and path.stat().st_size):
        return 0
    with pa.parquet.ParquetFile(path) as file:
        if not file.num_row_groups:
            return 0
        return int(file.read_row_group(file.num_row_groups - 1, ["game"])["game"][-1].as_py())
