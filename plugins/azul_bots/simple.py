"""The two bots that don't search."""

from azul import Game, Move, Turn


class Random:
    """Plays any legal move."""

    def choose(self, turn: Turn) -> Move:
        return turn.rng.choice(turn.game.legal_moves())


class Greedy:
    """Looks one move ahead: points now, the floor's cost, and lines that it can hope to finish."""

    def choose(self, turn: Turn) -> Move:
        moves = turn.game.legal_moves()
        turn.rng.shuffle(moves)  # so that ties favor no factory or color
        lines = turn.game.board(turn.seat).lines
        return max(moves, key=lambda move: _worth(turn.game, move, lines))


def _worth(game: Game, move: Move, lines: tuple[str, ...]) -> float:
    effect = game.preview(move)
    worth = float(effect.wall_points - effect.floor_cost)
    if move.line is None or move.color is None:
        return worth
    if effect.fills_line:
        # A long line takes more work to fill, so is worth more than its points alone.
        return worth + 0.5 + 0.3 * effect.to_line
    held = len(lines[move.line]) + effect.to_line
    missing = move.line + 1 - held
    on_table = "".join((*game.factories, game.center)).count(move.color.letter) - effect.taken
    if missing > on_table and game.rules.unfinished == "return":
        return worth  # it will be emptied, so it only spares the floor
    blocks_a_line = 0.0 if lines[move.line] else 0.25 * missing
    return worth + 0.45 * effect.to_line - blocks_a_line + (0.4 if missing <= on_table else 0.0)
