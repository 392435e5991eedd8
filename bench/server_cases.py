"""What bench/server.py measures, and how it lays out the figures."""

from typing import NamedTuple

from server_sides import Job

COLUMNS = {
    "per_second": "a second",
    "cpu_us": "server CPU, µs each",
    "database_us": "database CPU, µs each",
    "p50_ms": "p50 ms",
    "p99_ms": "p99 ms",
    "set_up_ms": "set-up ms",
    "moves_a_match": "moves a set-up",
    "clock_ms": "a 1 s clock fired after, ms",
    "delivery_ms": "all saw a move after, ms",
    "start_mb": "MB at the start",
    "half_mb": "MB halfway",
    "memory_mb": "MB",
}


class Case(NamedTuple):
    title: str
    side: str  # which server
    job: Job  # for server_load/load.js
    runs: int | None = None  # fewer than the others, if the figure hardly varies


class Table(NamedTuple):
    title: str
    columns: list[str]
    with_range: list[str]
    cases: dict[str, Case]


def playing(way: str, matches: int, warm_up: int) -> Job:
    """`warm_up` is in moves. Node.js needs thousands to compile boardgame.io's hot paths."""
    return {"measure": "speed", "way": way, "matches": matches, "warmUp": warm_up}


def watching(follow: str) -> Job:
    return {"measure": "frames", "way": "json", "follow": follow, "spectators": 200}


def crowding(follow: str) -> Job:
    others = {"way": "play", "matches": 10, "thinkMs": 50}
    return {"measure": "crowd", "follow": follow, "spectators": 2000, "moves": 2, **others}


def filling(games: int, **limits: int) -> Job:
    return {"measure": "memory", "way": "many", "matches": 200, "games": games, **limits}


FIFTY, THOUSAND = playing("play", 50, 2000), playing("play", 1000, 6000)

MOVES = {
    "many": Case("`PlayMany`, 1,000 matches", "sqlite", playing("many", 1000, 30_000)),
    "thousand": Case("`Play`, 1,000 matches", "sqlite", THOUSAND),
    "thousand-boardgame": Case("boardgame.io, 1,000 matches", "boardgame.io", THOUSAND),
    "play": Case("`Play`, 50 matches", "sqlite", FIFTY),
    "play-postgres": Case("the same, on PostgreSQL", "postgres", FIFTY),
    "play-two-servers": Case("the same, with the seats on two servers", "two servers", FIFTY),
    "play-boardgame": Case("boardgame.io, 50 matches", "boardgame.io", playing("play", 50, 6000)),
    "play-boardgame-files": Case(
        "the same, with its file storage", "boardgame.io on files", playing("play", 50, 1000)
    ),
    "socket": Case("`Play` on WebSockets, 50 matches", "sqlite", playing("socket", 50, 2000)),
    "json": Case("one JSON call a move, 50 matches", "sqlite", playing("json", 50, 1000)),
    "unary": Case("one gRPC call a move, 50 matches", "sqlite", playing("unary", 50, 1000)),
    "one": Case("`Play`, 1 match, `--memory`", "memory", playing("play", 1, 200)),
    "one-socket": Case("the same, on WebSockets", "memory", playing("socket", 1, 200)),
    "one-boardgame": Case("boardgame.io, 1 match", "boardgame.io", playing("play", 1, 3000)),
}
FRAMES = {
    "watch-socket": Case("`WatchMatch` on WebSockets", "sqlite", watching("socket")),
    "watch": Case("`WatchMatch` by Connect, in JSON", "sqlite", watching("watch")),
    "watch-boardgame": Case("boardgame.io", "boardgame.io", watching("watch")),
}
CROWDS = {
    "crowd": Case("`WatchMatch` on WebSockets", "sqlite", crowding("socket")),
    "crowd-boardgame": Case("boardgame.io", "boardgame.io", crowding("watch")),
}
MEMORY = {
    "live": Case("10,000 live matches, 10 moves in", "sqlite", filling(10_000, moves=10), 1),
    "finished": Case("10,000 finished matches", "sqlite", filling(10_000, maxRounds=1), 1),
}
CASES = MOVES | FRAMES | CROWDS | MEMORY

_MOVE_COLUMNS = ["database_us", "p50_ms", "p99_ms", "set_up_ms", "moves_a_match", "memory_mb"]
_CROWD_COLUMNS = ["p99_ms", "clock_ms", "delivery_ms", "memory_mb"]
TABLES = [
    Table("moves by", ["per_second", "cpu_us", *_MOVE_COLUMNS], ["cpu_us"], MOVES),
    Table("frames for 200 spectators by", ["per_second", "cpu_us"], ["cpu_us"], FRAMES),
    Table("beside 2,000 spectators on", _CROWD_COLUMNS, ["p99_ms", "clock_ms"], CROWDS),
    Table("memory with", ["start_mb", "half_mb", "memory_mb"], [], MEMORY),
]

# A title, a figure, and the two cases whose figures are divided.
RATIOS = [
    *(
        (f"CPU as a share of boardgame.io's: {title}", "cpu_us", ours, theirs)
        for title, ours, theirs in (
            ("1 match on `Play`", "one", "one-boardgame"),
            ("1 match on WebSockets", "one-socket", "one-boardgame"),
            ("50 matches on `Play`", "play", "play-boardgame"),
            ("the same, against its file storage", "play", "play-boardgame-files"),
            ("50 matches on WebSockets", "socket", "play-boardgame"),
            ("50 matches, one JSON call a move", "json", "play-boardgame"),
            ("50 matches, one gRPC call a move", "unary", "play-boardgame"),
            ("1,000 matches on `PlayMany`", "many", "thousand-boardgame"),
            ("a frame for each of 200 spectators", "watch-socket", "watch-boardgame"),
        )
    ),
    ("set-up among 1,000: `Play` to boardgame.io", "set_up_ms", "thousand", "thousand-boardgame"),
    ("CPU a move on `Play`: PostgreSQL to SQLite", "cpu_us", "play-postgres", "play"),
    ("CPU a move on `Play`: two servers to one on SQLite", "cpu_us", "play-two-servers", "play"),
]
