"""Deals: fixed by the secret, fair, true to the bag, and hidden from players."""

import pickle
import re
from collections import Counter
from math import comb, prod
from pathlib import Path

import pytest

from azul.rules import Game, Phase, Record, Rules, bot_seed, secret_from_seed, secret_hash
from azul.rules._chance import DealStream
from tests.rules.helpers import board, game_at, played_record, positions

WALL = "BYRK. .BYRK K.BYR RK.BY YRK.B"


@pytest.fixture(scope="module")
def documented():
    """The method as docs/playing/records.md spells it out, which uses nothing of the engine."""
    page = (Path(__file__).parents[2] / "docs/playing/records.md").read_text()
    names = {}
    exec(re.search(r"```python\n(from hashlib.*?)```", page, re.DOTALL)[1], names)
    return names


@pytest.mark.parametrize(
    ("seed", "first", "second"),
    [
        (0, "BRWW BBYR YRKK BBYY RRKW", "BYWW BBRK YRKW BRWW YKKW"),
        (7, "BBYW YYRW BYRK YYKW BBRK", "YYRW BBKK BYYK BYKK YKWW"),
        (2**64 - 1, "YRKK BRKW YKKK BRKW BBWW", "YRWW BBKW BYYW RKKW YYRR"),
    ],
)
def test_a_seed_deals_the_same_tiles_forever(seed, first, second):
    game = Game(seed=seed)
    assert " ".join(game.factories) == first
    while game.round == 1:
        game.play(game.legal_moves()[0])
    assert " ".join(game.factories) == second


def test_the_hash_and_the_seats_seeds_are_fixed():
    secret = secret_from_seed(7)
    assert secret_hash(secret).hex().startswith("a72ad6baa5f95275454d87456f641831")
    assert [bot_seed(secret, seat) for seat in (0, 1)] == [7017615168051486, 970791133428095]


def test_every_deal_follows_the_documented_method(documented):
    refills = 0
    for seed in range(12):
        record = played_record(2 + seed % 3, Rules.house() if seed < 3 else Rules(), seed)
        for game, entry in zip(positions(record), record.entries, strict=False):
            if game.phase is Phase.DEAL:
                given = record.secret, game.round, len(entry), game.bag, game.lid
                assert documented["deal"](*given) == list(entry)
                refills += sum(game.bag) % 4 > 0 and sum(game.bag) < 4 * len(entry)
    assert refills
    short = game_at(
        *[board("- - WW", WALL)] * 3, board(wall=WALL[:17]), phase="deal", lid="1,0,0,0,5"
    )
    expected = documented["deal"](bytes(32), 1, 9, short.bag, short.lid)
    short.deal_from(bytes(32))
    assert list(short.factories) == expected
    assert list(map(len, expected[-4:])) == [2, 0, 0, 0]


def test_a_word_that_would_favor_the_first_tiles_is_skipped():
    stream = DealStream(b"azul/deal", bytes(32), 1)
    words = [2**32 - 1, 2**32 - 96, 2**32 - 97, 0, 0, 0, 0, 0]
    stream.block, stream.at = b"".join(word.to_bytes(4, "big") for word in words), 0
    assert (stream.below(100), stream.at) == (99, 12)


def assert_fits(seen, chances):
    """A chi-squared test, at five standard deviations."""
    assert set(seen) <= set(chances)
    expected = {key: chance * seen.total() for key, chance in chances.items()}
    statistic = sum((seen[key] - due) ** 2 / due for key, due in expected.items())
    freedom = len(chances) - 1
    assert statistic < freedom + 5 * (2 * freedom) ** 0.5


def from_secret(game, seed):
    dealt = game.copy()
    dealt.deal_from(secret_from_seed(seed))
    return dealt.factories


@pytest.mark.parametrize("deal", [from_secret, Game.sample_deal])
def test_each_factory_is_a_fair_draw_from_the_bag(deal):
    bag = dict(zip("BYRKW", (6, 8, 10, 12, 14), strict=True))
    game = game_at(phase="deal", lid="14,12,10,8,6")
    deals = [deal(game, seed) for seed in range(10_000)]
    for factory in (0, 2, 4):
        seen = Counter(tiles[factory] for tiles in deals)
        ways = {t: prod(comb(count, t.count(c)) for c, count in bag.items()) for t in seen}
        assert_fits(seen, {tiles: count / comb(50, 4) for tiles, count in ways.items()})
        assert len(seen) >= 68  # of 70


def test_a_random_move_is_uniform_over_the_legal_moves():
    game = game_at(board("B - RR", "..... ...R."), factories="RRBK BBBB YRKW", center="*RW")
    moves = game.legal_moves()
    assert_fits(
        Counter(map(game.random_index, range(20_000))), {m.index: 1 / len(moves) for m in moves}
    )


def test_a_playout_picks_uniformly_among_the_legal_moves():
    start = game_at(board("B - RR"), factories="RB", center="*K", rules="official,max_rounds=1")
    chances = Counter()

    def walk(game, chance):
        chances[game.key()] += chance * game.is_over
        for move in game.legal_moves():
            after = game.copy()
            after.play(move)
            walk(after, chance / game.move_count())

    def played_out(seed):
        game = start.copy()
        game.playout(seed)
        return game.key()

    walk(start, 1.0)
    assert_fits(Counter(map(played_out, range(30_000))), +chances)


def nearly_dry():
    return game_at(phase="deal", bag="0,0,6,0,0", lid="20,20,14,20,20")


@pytest.mark.parametrize("deal", [from_secret, Game.sample_deal])
def test_the_bag_is_drawn_dry_before_the_lid_is_poured(deal):
    for seed in range(50):
        game = nearly_dry()
        factories = deal(game, seed)
        assert factories[0] == "RRRR"
        assert factories[1].count("R") >= 2
        game.deal(factories)
        assert (sum(game.bag), sum(game.lid)) == (80, 0)


def test_the_lid_stays_put_when_the_deal_takes_exactly_the_bag():
    game = game_at(phase="deal", bag="20,0,0,0,0", lid="0,20,20,20,20")
    game.deal_from(bytes(32))
    assert (game.bag, game.lid) == ((0,) * 5, (0, 20, 20, 20, 20))


def test_a_short_deal_is_played_like_any_other():
    game = game_at(*[board("- W WW", WALL)] * 3, board("- - WW WWW", WALL), phase="deal")
    with pytest.raises(ValueError, match="factory 1 must get 4 tiles"):
        game.deal(["WWW", "WWW"] + [""] * 7)
    game.deal_from(bytes(32))
    assert (game.phase, game.factories) == (Phase.DRAFT, ("WWWW", "WW") + ("",) * 7)


@pytest.mark.parametrize(
    ("factories", "complaint"),
    [
        ("RRRR RRBB BBBB YYYY", "has 5 factories, not 4"),
        ("RRRR RRBB BBBB YYYY KKK", "factory 5 must get 4 tiles, not 3"),
        ("RRRR RRBB BBBB YYYY KKKKK", "factory 5 gets at most 4 tiles, not 5"),
        ("RRRB RRRB BBBB YYYY KKKK", "factory 1 cannot get 1 blue: the bag has 0 left"),
        ("RRRR RBBB BBBB YYYY KKKK", "factory 2 must get the bag's last tiles, RR,"),
        ("RRRR RRRR RRRR RRRR RRRG", "'G' is not a color"),
    ],
)
def test_a_deal_that_the_bag_could_not_give_is_refused_and_changes_nothing(factories, complaint):
    game = nearly_dry()
    with pytest.raises(ValueError, match=complaint):
        game.deal(factories.split())
    assert game == nearly_dry()


@pytest.mark.parametrize(
    "text",
    [
        "RRRB/RRRB/YYKW/BYKW/BYKW",
        "| RRRB | RRRB | YYKW | BYKW | BYKW |",
        "R R R B / R R R B / Y Y K W / B Y K W / B Y K W",
        "[R,R,R,B] [R,R,R,B] [Y,Y,K,W] [B,Y,K,W] [B,Y,K,W]",
    ],
)
def test_a_deal_may_have_anything_between_its_factories(text):
    clean, typed = Game(manual_deals=True), Game(manual_deals=True)
    clean.deal(["RRRB", "RRRB", "YYKW", "BYKW", "BYKW"])
    typed.deal(text)
    recorded = Record.parse(f"player: A\nplayer: B\ndeal {text}").replay()
    assert typed.factories == recorded.factories == clean.factories


def test_there_is_no_deal_in_the_middle_of_a_round():
    game = Game(seed=1)
    with pytest.raises(ValueError, match="not finished"):
        game.deal(game.sample_deal())


def test_what_a_player_gets_is_the_same_whatever_the_secret():
    real = Game(seed=7)
    secretless = Game(manual_deals=True)
    secretless.deal(real.factories)

    def all_there_is(game):
        given = game.public_copy(1)
        return pickle.dumps(given), str(game), repr(game), game.sample_deal(1), game.key()

    while real.round == 1:
        assert all_there_is(real) == all_there_is(secretless)
        move, imagined = real.legal_moves()[0], real.public_copy(1)
        assert real.preview(move) == secretless.preview(move)
        for game in (real, secretless, imagined):
            game.play(move)
    assert imagined.factories != real.factories
    assert secretless.phase is Phase.DEAL


def test_games_without_a_seed_differ():
    assert Game(4).factories != Game(4).factories
