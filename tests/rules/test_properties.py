"""What holds in every position of seeded games, under every kind of rule set."""

import itertools
import random
import zlib
from collections import Counter
from dataclasses import replace
from functools import cache
from statistics import fmean, variance

import pytest

from azul.rules import (
    ALL_MOVES,
    BonusScored,
    FloorScored,
    Game,
    IllegalMove,
    Move,
    Phase,
    Record,
    SpecialEffect,
    WallTiled,
)
from tests.rules.helpers import ALL_RULES, played_record, positions
from tests.rules.plain_azul import COLORS, PlainAzul

pytestmark = pytest.mark.parametrize("rules", ALL_RULES, ids=str)


@cache
def records(rules):
    return [played_record(n, rules, seed=zlib.crc32(f"{rules} {n}".encode())) for n in (2, 3, 4)]


def games(rules, every=1):
    everything = itertools.chain.from_iterable(map(positions, records(rules)))
    return itertools.islice(everything, 0, None, every)


def assert_100_tiles(game):
    boards = [
        "".join([*board.lines, *board.wall, board.floor, board.shield or ""])
        for board in game.boards
    ]
    seen = "".join([*game.factories, game.center, *boards])
    assert [seen.count(COLORS[c]) + game.bag[c] + game.lid[c] for c in range(5)] == [20] * 5


def assert_agrees_with_plain_rules(record):
    plain = PlainAzul(len(record.players), record.rules, record.first_player)
    for game, entry in zip(positions(record), [*record.entries, None], strict=True):
        assert list(map(str, game.legal_moves())) == plain.legal_moves()
        assert (game.to_move, game.scores, game.round) == (plain.seat, plain.scores, plain.round)
        assert (game.is_over, game.marker_in_center) == (plain.over, plain.marker)
        assert game.bag + game.lid == tuple(x[c] for x in (plain.bag, plain.lid) for c in COLORS)
        for seat, board in enumerate(game.boards):
            assert list(board.lines) == plain.lines[seat]
            assert list(map(list, board.wall)) == plain.walls[seat]
            assert board.floor_spaces == len(plain.floors[seat])
            assert board.shield == plain.shields.get(seat)
        if game.phase is not Phase.DEAL:
            table = [*game.factories, game.center]
            assert list(map(sorted, table)) == list(map(sorted, plain.sources.values()))
        if entry is not None:
            plain.deal(entry) if isinstance(entry, tuple) else plain.play(str(entry))


def test_the_kernel_agrees_with_a_plain_statement_of_the_rules(rules):
    for record in records(rules):
        assert_agrees_with_plain_rules(record)


@pytest.mark.slow
def test_the_kernel_agrees_with_the_plain_rules_over_many_games(rules):
    for seed in range(100, 130):
        assert_agrees_with_plain_rules(played_record(2 + seed % 3, rules, seed))


def test_all_100_tiles_are_always_somewhere(rules):
    for game in games(rules):
        assert_100_tiles(game)


def test_play_accepts_exactly_the_legal_moves_and_a_refusal_changes_nothing(rules):
    for game in games(rules, every=11):
        accepted, trial = [], game.copy()
        for move in ALL_MOVES:
            try:
                trial.play(move)
            except IllegalMove:
                assert trial.key() == game.key()
            else:
                accepted.append(move)
                trial = game.copy()
        assert accepted == game.legal_moves()
        assert game.move_count() == len(accepted)


def test_a_position_loads_back_and_plays_on_alike(rules):
    keys = {}
    for number, game in enumerate(games(rules)):
        text = game.position()
        loaded = Game.from_position(text)
        assert (loaded, loaded.key(), loaded.boards) == (game, game.key(), game.boards)
        assert keys.setdefault(game.key(), text) == text
        assert loaded.playout(number) == game.playout(number)
        assert loaded == game


def test_a_record_loads_back(rules):
    for record in records(rules):
        assert Record.parse(str(record)) == record


def assert_special_effect(effect, game, after):
    special, factory = effect.special or SpecialEffect(), effect.move.factory
    old, new = game.shield(effect.seat), after.shield(effect.seat)
    caught = "" if old else new or ""
    assert special.takes_shield == (old is None and new is not None)
    assert (special.marker_to_shield, special.to_shield) == (caught == "*", caught.isalpha())
    assert effect.taken == effect.to_line + effect.to_floor + effect.discarded + special.to_shield
    if effect.move.kind == "send":
        assert special.to_neighbor == len(after.factories[factory]) - len(game.factories[factory])
    elif factory is not None:
        assert special.left_on_factory == after.factories[factory]


def test_a_preview_says_what_the_move_does(rules):
    for record in records(rules):
        pairs = itertools.pairwise(positions(record))
        for (game, after), move in zip(pairs, record.entries, strict=True):
            if not isinstance(move, Move):
                continue
            effect, scores = game.preview(move), game.scores
            for step in effect.scoring:
                if isinstance(step, WallTiled | BonusScored | FloorScored):
                    change = -step.cost if isinstance(step, FloorScored) else step.points
                    scores[step.seat] = max(0, scores[step.seat] + change)
                    assert step.score == scores[step.seat]
            assert scores == after.scores
            if after.phase in (Phase.DRAFT, Phase.SPLIT):
                old, new = game.board(effect.seat), after.board(effect.seat)
                assert_special_effect(effect, game, after)
                assert effect.to_line == len("".join(new.lines)) - len("".join(old.lines))
                assert effect.to_floor == len(new.floor) - len(old.floor)
                assert effect.floor_cost == new.floor_cost - old.floor_cost
                assert effect.discarded == sum(after.bag + after.lid) - sum(game.bag + game.lid)
                assert effect.takes_marker == (new.has_marker and not old.has_marker)
                assert Counter(effect.to_center) == Counter(after.center) - Counter(game.center)


def test_the_search_methods_tell_the_same_as_the_readable_ones(rules):
    def bits(mask):
        return [bit for bit in range(40) if mask >> bit & 1]

    for game in games(rules, every=5):
        takes = [
            (source * 5 + color) * 6 + line
            for color in range(5)
            for source in bits(game.source_mask(color))
            for line in bits(game.destination_mask(game.to_move, color))
        ]
        placements = [300 + bit for bit in bits(game.placement_mask())]
        legal = list(game.send_indexes()) if game.phase is Phase.SPLIT else takes + placements
        assert sorted(legal) == [move.index for move in game.legal_moves()]
        for seat, board in enumerate(game.boards):
            wall = "".join(board.wall)
            for color, letter in enumerate(COLORS):
                spaces = [at for at in range(25) if wall[at] == letter]
                assert bits(game.wall_color_mask(seat, color)) == spaces
                assert bits(game.color_rows(seat, color)) == [at // 5 for at in spaces]
                assert bits(game.color_columns(seat, color)) == sorted(at % 5 for at in spaces)
            packed = game.packed_lines(seat)
            for line, tiles in enumerate(board.lines):
                assert packed >> 4 * line & 15 == len(tiles)
                assert packed >> 20 + 4 * line & 15 == COLORS.index(tiles[:1])
            assert game.floor_spaces(seat) == board.floor_spaces
        for color, letter in enumerate(COLORS):
            assert game.bag_count(color) == game.bag[color]
            for source, tiles in [*enumerate(game.factories), (9, game.center)]:
                assert game.source_count(source, color) == tiles.count(letter)
                assert game.source_tiles(source) >> 12 * color & 0xFFF == tiles.count(letter)
        assert list(Phase)[game.phase_index()] is game.phase
        assert bits(game.winner_mask()) == game.winners


def test_a_projection_is_the_board_after_scoring(rules):
    checked = 0
    for record in records(replace(rules, wall="colored")):
        for game, after in itertools.pairwise(positions(record)):
            if game.phase is Phase.DRAFT and after.phase in (Phase.DEAL, Phase.OVER):
                seat = (game.to_move + 1) % game.players
                wall, score, bonus = game.projection(seat)
                assert wall == after.wall_mask(seat)
                assert score + bonus * after.is_over == after.score(seat)
                checked += 1
    assert checked >= 15


def test_a_playout_of_one_round_ends_only_where_play_can(rules):
    checked = 0
    for game in games(rules):
        if game.phase is not Phase.DRAFT or len("".join(game.factories) + game.center) > 4:
            continue
        fields = game.position().split()
        fields[1] += f",max_rounds={game.round}"
        start = Game.from_position(" ".join(fields))
        reachable = list(itertools.islice(endings(start), 300))
        if len(reachable) < 300:
            for seed in range(10):
                played = start.copy()
                moves = played.playout(seed)
                assert (played.key(), moves) in reachable
            checked += 1
    assert checked >= 2


def endings(game, moves=0):
    if game.is_over:
        yield game.key(), moves
    for move in game.legal_moves():
        after = game.copy()
        after.play(move)
        yield from endings(after, moves + 1)


def test_playouts_have_the_statistics_of_random_play(rules):
    rng = random.Random(1)

    def by_play(game):
        moves = 0
        while not game.is_over:
            game.play(rng.choice(game.legal_moves()))
            moves += 1
        return moves

    def sample(finish):
        finished = [Game(3, rules=rules, seed=seed) for seed in range(150)]
        lengths = list(map(finish, finished))
        assert_100_tiles(finished[0])
        walls = [game.wall_mask(0).bit_count() for game in finished]
        return lengths, [sum(game.scores) for game in finished], walls

    played_out = sample(lambda game: game.playout(rng.getrandbits(64)))
    for a, b in zip(sample(by_play), played_out, strict=True):
        assert abs(fmean(a) - fmean(b)) < 4 * ((variance(a) + variance(b)) / len(a)) ** 0.5
