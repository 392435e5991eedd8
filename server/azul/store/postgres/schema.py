"""The tables of the matches in PostgreSQL. The files 1.sql, 2.sql and so on are the migrations."""

from importlib.resources import files

from azul.store.database import Schema

MIGRATIONS = [files(__package__).joinpath(f"{n}.sql").read_text("utf-8") for n in (1, 2)]

SCHEMA = Schema(
    "azul",
    MIGRATIONS,
    read_version="SELECT version FROM schema_version",
    write_version="UPDATE schema_version SET version = {}",
    patience=4.5,
    # Every query is a walk along an index. These keep a plan that was made while a table was
    # small from scanning it once it is large, and spare the planning of each call.
    settings="""
        SET enable_seqscan = off; SET enable_bitmapscan = off;
        SET enable_hashjoin = off; SET enable_mergejoin = off;
        SET plan_cache_mode = force_generic_plan; SET jit = off;
    """,
)
