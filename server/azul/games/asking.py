"""Asks one bot about one position, and keeps all that it says."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field

from azul.match import Answer, Match, SeatFailure, Settings, settle
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.process import ProcessSeat
from azul.players.seats.seat import Seating
from azul.rules import Game, Move, Record, bot_seed, secret_from_seed

_ANY_SECRET = secret_from_seed(0)


@dataclass(frozen=True)
class Question:
    """A position in which a move is due, after `turn` moves.

    `earlier` holds the same seat's earlier turns in that game, and `played` the move it made here.
    """

    game: Game
    players: Sequence[str]
    turn: int = 0
    rng_seed: int = 0
    earlier: Sequence[tuple[Game, int]] = field(default=())
    played: Move | None = None

    @classmethod
    def at(cls, game: Game) -> "Question":
        """About a position with no past. Raises ValueError."""
        if not game.move_count():
            why = "the game is over" if game.is_over else "the position waits for a deal"
            raise ValueError(f"no move is due: {why}")
        players = [f"Player {seat + 1}" for seat in range(game.players)]
        return cls(game, players, rng_seed=bot_seed(_ANY_SECRET, game.to_move))

    @classmethod
    def about(cls, record: Record, turn: int | None) -> "Question":
        """By default the position at which the record stops. Raises ValueError."""
        game, positions, moves = record.start(), [], []
        for entry in record.entries:
            if isinstance(entry, Move):
                positions.append(game.copy())
                moves.append(entry)
                game.play(entry)
            elif isinstance(entry, tuple):
                game.deal(entry)
        if game.move_count():
            positions.append(game)
        if turn is None and game.move_count():
            turn = len(moves)
        if not positions:
            raise ValueError("no move is due anywhere in this game")
        if turn is None or turn >= len(positions):
            raise ValueError(f"choose a move from 1 to {len(positions)} with --move")
        seat = positions[turn].to_move
        earlier = [(it, number) for number, it in enumerate(positions[:turn]) if it.to_move == seat]
        played = moves[turn] if turn < len(moves) else None
        seed = bot_seed(record.secret or _ANY_SECRET, seat)
        return cls(positions[turn], record.players, turn, seed, earlier, played)


@dataclass
class Reply:
    """With a `failure`, `turn` is the turn at which it failed, or None if it did not start."""

    turn: int | None = None
    answer: Answer | None = None
    seconds: float = 0.0
    stderr: str = ""
    failure: SeatFailure | None = None


def ask(
    entrant: Entrant,
    question: Question,
    seconds: float,
    startup_seconds: float,
    sandbox: Sandbox | None,
) -> Reply:
    """The bot is shown its earlier turns first, so that it remembers what it did in that game."""
    game, reply = question.game, Reply()
    seating = Seating(game.to_move, list(question.players), game.rules, question.rng_seed)
    with lease_core(sandbox is not None), closing(ProcessSeat(entrant, sandbox)) as seat:
        try:
            seat.start(seating, startup_seconds)
            for position, reply.turn in question.earlier:
                try:
                    seat.choose(position, reply.turn, seconds)
                except SeatFailure as failure:
                    if failure.reason != "timeout":  # it may have had more time then, or a warning
                        raise
                seat.take_stderr()
            reply.turn = question.turn
            answer, reply.seconds = seat.choose(game, question.turn, seconds)
            reply.answer = answer if isinstance(answer, Answer) else Answer(answer)
            reply.failure = _judge(game, reply.answer)
        except SeatFailure as failure:
            started = reply.turn is not None
            reply.failure = failure if started else SeatFailure("failed_to_start", failure.detail)
        reply.stderr = seat.take_stderr()
        seat.dismiss()
    return reply


def _judge(game: Game, answer: Answer) -> SeatFailure | None:
    match = Match(Settings(game.players, _ANY_SECRET, position=game.position()))
    for seat in range(game.players):
        match.join(str(seat))
    failures: list[SeatFailure] = []
    settle(match, answer, before_forfeit=failures.append)
    return failures[0] if failures else None
