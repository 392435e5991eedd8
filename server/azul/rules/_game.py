"""`Game`, the public face of the kernel. docs/reference/python.md describes each member."""

from collections.abc import Sequence
from random import getrandbits
from typing import Final, SupportsIndex, final

from mypy_extensions import i64, mypyc_attr

from azul.rules import (
    _bits,
    _chance,
    _dealing,
    _legal,
    _playout,
    _position,
    _scoring,
    _specials,
    _views,
)
from azul.rules._move import Move
from azul.rules._options import Rules
from azul.rules._state import DEAL, OVER, State, new_state
from azul.rules._tableau import EMPTY_LINES, Tableau
from azul.rules._values import Board, Deal, Effect, Ending, Phase, SpecialEffect

_OFFICIAL: Final = Rules()
_PHASES: Final[tuple[Phase, ...]] = tuple(Phase)
_NO_GENERATOR: Final = -1


@final
@mypyc_attr(acyclic=True, free_list_len=1)
class Game:
    """A game of Azul. It deals from a secret, from the fast generator, or waits for each deal."""

    def __init__(
        self,
        players: SupportsIndex = 2,
        *,
        seed: SupportsIndex | None = None,
        secret: bytes | None = None,
        rules: Rules = _OFFICIAL,
        first_player: SupportsIndex = 0,
        manual_deals: bool = False,
        _state: State | None = None,
    ) -> None:
        # A compiled class has one constructor, so copies come through here too, with `_state`.
        if _state is None:
            secret = _choose_secret(seed, secret, manual_deals)
            _state = _start(_bits.as_int(players), rules, _bits.as_int(first_player), secret)
        self._state = _state
        self._secret = secret
        self._generator: i64 = _NO_GENERATOR

    @staticmethod
    def from_position(text: str, *, seed: SupportsIndex | None = None) -> "Game":
        """Load `position()`'s text. Deals are as for `public_copy`."""
        return _without_secret(_position.read_position(text), seed)

    def position(self) -> str:
        """Every public fact, on one line."""
        return _position.write_position(self._state)

    def copy(self) -> "Game":
        """An independent game with the same future deals."""
        twin = Game(secret=self._secret, _state=self._state.copy())
        twin._generator = self._generator
        return twin

    def public_copy(self, seed: SupportsIndex | None = None) -> "Game":
        """A copy without the secret: it imagines deals from `seed`, or else waits for each."""
        return _without_secret(self._state.copy(), seed)

    @property
    def players(self) -> int:
        return self._state.players

    @property
    def rules(self) -> Rules:
        return self._state.book.rules

    @property
    def phase(self) -> Phase:
        return _PHASES[self._state.phase]

    @property
    def round(self) -> int:
        return self._state.round

    @property
    def to_move(self) -> int:
        return self._state.seat

    @property
    def next_starter(self) -> int:
        return self._state.starter

    @property
    def marker_in_center(self) -> bool:
        return self._state.marker != 0

    @property
    def scores(self) -> list[int]:
        return _scoring.scores(self._state)

    @property
    def is_over(self) -> bool:
        return self._state.phase == OVER

    @property
    def winners(self) -> list[int]:
        return [seat for seat in range(self._state.players) if self.winner_mask() >> seat & 1]

    @property
    def ending(self) -> Ending | None:
        return _scoring.ending(self._state) if self.is_over else None

    @property
    def factories(self) -> tuple[str, ...]:
        return tuple(_views.factories(self._state))

    @property
    def specials(self) -> tuple[str | None, ...]:
        return tuple([self.special(at) for at in range(self._state.factory_count())])

    @property
    def center(self) -> str:
        return _bits.letters(self._state.center)

    @property
    def bag(self) -> tuple[int, ...]:
        return _bits.unpack(self._state.bag)

    @property
    def lid(self) -> tuple[int, ...]:
        return _bits.unpack(self._state.lid)

    @property
    def boards(self) -> tuple[Board, ...]:
        return tuple([self.board(seat) for seat in range(self.players)])

    def board(self, seat: SupportsIndex) -> Board:
        """A snapshot of one seat's board."""
        number = _bits.as_int(seat)
        if not 0 <= number < self.players:
            raise IndexError(f"the seats are 0 to {self.players - 1}, not {seat}")
        return _views.board_view(self._state, number)

    def legal_moves(self) -> list[Move]:
        """The legal moves, in the order of their `index`."""
        return _legal.legal_moves(self._state)

    def play(self, move: Move | str) -> None:
        """Make a move, or raise IllegalMove and change nothing."""
        self.play_index(self._checked(move).index)

    def preview(self, move: Move | str) -> Effect:
        """What `play` would do, short of the next deal."""
        return Effect(*self.preview_fields(move), self.special_effect(move))

    def preview_fields(self, move: Move | str) -> _views.EffectFields:
        """The fields of `preview` up to `scoring`, as a tuple, which is much quicker to make."""
        return _views.effect_fields(self._state, self._checked(move))

    def special_effect(self, move: Move | str) -> SpecialEffect | None:
        """The one other field of `preview`."""
        return _views.special_effect(self._state, self._checked(move).index)

    def tiling_points(self, move: Move | str) -> int:
        """What the move's tile would score if the draft ended with it; 0 if it fills no line.

        Unlike `Effect.wall_points`, this counts the tiles that full lines above lay first.
        """
        effect = self.preview(move)
        line = effect.move.line
        if line is None or not effect.fills_line:
            return effect.wall_points  # of a placement, or else 0
        board = Tableau()
        board.copy_from(self._state.board(effect.seat))
        return _scoring.tiling_points(self._state.book, board, line, int(effect.color))

    def playout(self, seed: SupportsIndex | None = None) -> int:
        """Play to the end on uniformly random moves and deals. Returns the number of moves."""
        return _playout.playout(self._state, _generator(seed))

    def deal(self, factories: Sequence[str]) -> Deal:
        """Fill the factories, or raise ValueError if the bag could not have given these tiles.

        `factories` has a word for each factory, or is one text that holds them all. Returns what
        `parse_deal` does.
        """
        state = self._awaiting_deal()
        return _open_draft(state, _dealing.draw_as_given(state, factories))

    def deal_from(self, secret: bytes) -> Deal:
        """Fill the factories as `secret` decides for this round, and return the deal."""
        state = self._awaiting_deal()
        return _open_draft(state, _dealing.draw_from_secret(state, _chance.check_secret(secret)))

    def parse_deal(self, factories: Sequence[str]) -> Deal:
        """A deal as the engine writes it, or ValueError if it fits no round of this game."""
        return _dealing.read_deal(self._state, factories)

    def sample_deal(self, seed: SupportsIndex | None = None) -> list[str]:
        """A random deal from the bag and lid as they stand. Changes nothing."""
        state = State(self._state.players, self._state.book)
        state.bag, state.lid = self._state.bag, self._state.lid
        _, extra_tile = _dealing.draw_at_random(state, _generator(seed))
        return list(_dealing.deal_words(state, extra_tile))

    # The rest is for compiled searches. It takes and returns native integers, allocates nothing,
    # and checks nothing.

    def copy_from(self, other: "Game") -> None:
        if self._state.players == other._state.players:
            self._state.copy_from(other._state)
        else:
            self._state = other._state.copy()
        self._secret = other._secret
        self._generator = other._generator

    def play_index(self, index: i64, deal: bool = True) -> None:
        _scoring.apply(self._state, index, None)
        if deal and self._state.phase == DEAL:
            self._deal_if_able()

    def deal_random(self, seed: i64) -> None:
        _dealing.deal_at_random(self._awaiting_deal(), _chance.mix(seed))

    def random_index(self, seed: i64) -> i64:
        return _playout.random_index(self._state, _chance.fraction(_chance.mix(seed)))

    def key(self) -> i64:
        return self._state.key()

    def phase_index(self) -> i64:
        return self._state.phase

    def move_count(self) -> i64:
        return _legal.move_count(self._state)

    def source_mask(self, color: i64) -> i64:
        return _bits.lane(self._state.sources(), color)

    def destination_mask(self, seat: i64, color: i64) -> i64:
        return _bits.lane(self._state.destinations(self._state.board(seat)), color)

    def placement_mask(self) -> i64:
        return _legal.placements(self._state)

    def send_indexes(self) -> tuple[i64, i64]:
        return _legal.sends(self._state)

    def has_specials(self) -> bool:
        return self._state.specials != 0

    def special(self, factory: i64) -> str | None:
        return _specials.NAMES[self._state.special(factory)] or None

    def source_count(self, source: i64, color: i64) -> i64:
        return _bits.lane(self._state.tiles(source), color)

    def source_tiles(self, source: i64) -> i64:
        return self._state.tiles(source)

    def bag_count(self, color: i64) -> i64:
        return _bits.lane(self._state.bag, color)

    def packed_lines(self, seat: i64) -> i64:
        board = self._state.board(seat)
        return EMPTY_LINES - board.rooms | board.colors << 20

    def line_count(self, seat: i64, line: i64) -> i64:
        return self._state.board(seat).count(line)

    def line_color(self, seat: i64, line: i64) -> i64:
        board = self._state.board(seat)
        return board.color(line) if board.count(line) else i64(-1)

    def wall_color(self, seat: i64, row: i64, column: i64) -> i64:
        board = self._state.board(seat)
        return board.color_at(row, column) if board.wall >> 5 * row + column & 1 else i64(-1)

    def color_rows(self, seat: i64, color: i64) -> i64:
        return _bits.lane(self._state.board(seat).stands, color) & 31

    def color_columns(self, seat: i64, color: i64) -> i64:
        return _bits.lane(self._state.board(seat).stands, color) >> 5

    def wall_mask(self, seat: i64) -> i64:
        return self._state.board(seat).wall

    def wall_color_mask(self, seat: i64, color: i64) -> i64:
        return self._state.board(seat).wall_of(color)

    @staticmethod
    def tile_points(wall: i64, row: i64, column: i64) -> i64:
        return _bits.tile_points(wall, row, column)

    def floor_tiles(self, seat: i64) -> i64:
        return self._state.board(seat).floor

    def floor_count(self, seat: i64, color: i64) -> i64:
        return _bits.lane(self._state.board(seat).floor, color)

    def floor_cost(self, seat: i64) -> i64:
        return self._state.book.floor_cost(self._state.board(seat).spaces)

    def shield(self, seat: i64) -> str | None:
        return _views.shield_of(self._state, seat)

    def floor_spaces(self, seat: i64) -> i64:
        return self._state.board(seat).spaces

    def score(self, seat: i64) -> i64:
        return self._state.board(seat).score

    def winner_mask(self) -> i64:
        return _scoring.winner_mask(self._state) if self._state.phase == OVER else 0

    def projection(self, seat: i64) -> tuple[i64, i64, i64]:
        board = Tableau()
        board.copy_from(self._state.board(seat))
        book = self._state.book
        _scoring.project(book, board, _specials.can_catch(self._state, seat))
        return board.wall, board.score, 0 if self.is_over else book.bonus(board)

    def _checked(self, move: Move | str) -> Move:
        parsed = move if isinstance(move, Move) else Move.parse(move)
        if not _legal.is_legal(self._state, parsed.index):
            raise _legal.refusal(self._state, parsed.index)
        return parsed

    def _awaiting_deal(self) -> State:
        if self._state.phase != DEAL:
            raise ValueError("the game is over" if self.is_over else "the round is not finished")
        return self._state

    def _deal_if_able(self) -> None:
        if self._secret is not None:
            _dealing.deal_from_secret(self._state, self._secret)
        elif self._generator != _NO_GENERATOR:
            self._generator = _dealing.deal_at_random(self._state, self._generator)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and self.position() == other.position()

    def __str__(self) -> str:
        from azul.rules._text import render_text  # which imports this module

        return render_text(self)

    def __repr__(self) -> str:
        return f"Game.from_position({self.position()!r})"

    def __copy__(self) -> "Game":
        return self.copy()

    def __deepcopy__(self, memo: object) -> "Game":
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return _unpickle, (self.position(), self._secret, self._generator)


def _choose_secret(
    seed: SupportsIndex | None, secret: bytes | None, manual_deals: bool
) -> bytes | None:
    if (seed is not None) + (secret is not None) + manual_deals > 1:
        raise ValueError("give only one of seed, secret and manual_deals")
    if manual_deals:
        return None
    if seed is not None:
        return _chance.secret_from_seed(seed)
    return _chance.new_secret() if secret is None else _chance.check_secret(secret)


def _start(players: int, rules: Rules, first_player: int, secret: bytes | None) -> State:
    if not isinstance(rules, Rules):
        raise TypeError("rules must be a Rules, such as Rules.house() or Rules.parse(text)")
    state = new_state(players, rules)
    if not 0 <= first_player < players:
        raise ValueError(f"first_player must be from 0 to {players - 1}, not {first_player}")
    state.seat = state.starter = first_player
    if secret is not None:
        _dealing.deal_from_secret(state, secret)
    return state


def _open_draft(state: State, extra_tile: i64) -> Deal:
    deal = _dealing.deal_words(state, extra_tile)
    _dealing.open_draft(state, extra_tile)
    return deal


def _generator(seed: SupportsIndex | None) -> i64:
    return _chance.generator_from(getrandbits(60) if seed is None else seed)


def _without_secret(state: State, seed: SupportsIndex | None) -> Game:
    game = Game(_state=state)
    if seed is not None:
        game._generator = _chance.generator_from(seed)
        if state.phase == DEAL:
            game._deal_if_able()
    return game


def _unpickle(position: str, secret: bytes | None, generator: int) -> Game:
    game = Game.from_position(position)
    game._secret = secret
    game._generator = generator
    return game
