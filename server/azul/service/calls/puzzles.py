"""`GetPuzzle`: a puzzle by its number, and the defense to a solver's moves."""

from datetime import UTC, datetime
from functools import lru_cache

from azul.coach.puzzles import Puzzle, attempt, find_puzzle
from azul.rules import Move, Rules
from azul.service.access.keys import Caller
from azul.service.errors import invalid
from azul.service.live.lobby import Lobby
from azul.v1 import puzzle_pb2 as pb

_MOST_MOVES = 64  # more than any round has


async def get_puzzle(
    lobby: Lobby, request: pb.GetPuzzleRequest, caller: Caller
) -> pb.GetPuzzleResponse:
    if request.number < 0:
        raise invalid("`number` must be 0 or more")
    if len(request.moves) > _MOST_MOVES:
        raise invalid(f"`moves` holds at most {_MOST_MOVES} moves")
    number = request.number or int(datetime.now(UTC).strftime("%Y%m%d"))
    moves = [Move.parse(text) for text in request.moves]
    return await lobby.long_work.in_thread(lambda: _answer(number, moves), caller.peer)


@lru_cache(256)
def _puzzle(number: int) -> Puzzle:
    return find_puzzle(number, 1, Rules())


def _answer(number: int, moves: list[Move]) -> pb.GetPuzzleResponse:
    puzzle = _puzzle(number)
    tried = attempt(puzzle, moves)
    return pb.GetPuzzleResponse(
        number=number,
        position=puzzle.position,
        difficulty=puzzle.difficulty,
        line=map(str, tried.line),
        solved=tried.solved,
        failed=tried.failed,
        solutions=map(str, tried.solutions),
    )
