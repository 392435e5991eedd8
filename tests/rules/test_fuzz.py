"""Damaged text is either read into something sound or refused with a ValueError."""

import io
import random
from contextlib import suppress

import pytest

from azul.rules import Game, MalformedMove, Move, Record, RecordError, Rules, read_records
from tests.rules.helpers import ALL_RULES, played_record, positions

PIECES = [
    *'BYRKWCFbk0123459.-/:,;*?@#=" \t\n\\\0\xa0\ufeff²٣ſİ\ud800',
    *("9" * 30, "20", "deal", "over", "tiling", "gray", "player:", "forfeit 1 x", "final", ""),
]
TRIES = [2000, pytest.param(30_000, marks=pytest.mark.slow)]


def damaged(samples, tries):
    rng = random.Random(tries)
    for _ in range(tries):
        text = rng.choice(samples)
        for _ in range(rng.choice((1, 1, 2, 4))):
            at, other = rng.randrange(len(text) + 1), rng.randrange(len(text) + 1)
            piece = rng.choice(PIECES) if rng.random() < 0.8 else text[other : other + 9]
            text = text[:at] + piece + text[at + rng.choice((0, 1, 1, 3)) :]
        yield text


@pytest.mark.parametrize("tries", TRIES)
def test_damaged_moves_and_rules(tries):
    read = 0
    for text in damaged(["3R2", "CKF", "2@4"], tries):
        with suppress(MalformedMove):
            read += Move.parse(str(Move.parse(text))) is Move.parse(text)
    assert 0 < read < tries
    for text in damaged([*map(str, ALL_RULES), "max_rounds=12"], tries):
        try:
            rules = Rules.parse(text)
        except ValueError as error:
            assert type(error) is ValueError
        else:
            assert Rules.parse(str(rules)) == rules


@pytest.mark.parametrize("tries", TRIES)
def test_a_damaged_position_that_loads_can_be_played_to_the_end(tries):
    records = [played_record(2 + n % 3, ALL_RULES[n]) for n in (0, 1, 14, 15)]
    texts = [game.position().split() for record in records for game in positions(record)]
    # With the bag left open, more of the damage gets past the count of tiles.
    samples = [" ".join([*fields[:8], "?", *fields[9:]]) for fields in texts]
    loaded = 0
    for text in damaged(samples, 3 * tries):
        try:
            game = Game.from_position(text, seed=1)
        except ValueError:
            continue
        loaded += 1
        for turn in range(20):
            assert Game.from_position(game.position()).key() == game.key()
            if not game.is_over:
                game.play(Move.from_index(game.random_index(turn)))
        game.playout(1)
        assert Game.from_position(game.position()).winners == game.winners != []
    assert loaded > tries // 50


@pytest.mark.parametrize("tries", TRIES)
def test_a_damaged_record_that_loads_can_be_written_again(tries):
    games = [str(played_record(2, ALL_RULES[n])).splitlines() for n in (0, 15)]
    samples = ["\n".join(lines[:end]) for lines in games for end in (4, None)]
    samples.append(f"player: A\nplayer: B\nposition: {Game(seed=7).position()}\n1B1")
    assert all(map(Record.parse, samples))
    loaded = 0
    for text in damaged(samples, tries):
        data = text.encode(("utf-8", "utf-16")[len(text) % 2], "surrogatepass")
        try:
            records = list(read_records(io.BytesIO(data)))
        except RecordError as error:
            assert 1 <= error.line <= text.count("\n") + 1
            continue
        loaded += 1
        assert [Record.parse(str(record)) for record in records] == records
    assert loaded > tries // 50
