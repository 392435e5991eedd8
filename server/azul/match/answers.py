"""What comes back when a bot is asked for a move, other than the bare move."""


class SeatFailure(Exception):
    """The seat forfeits this game: timeout, crashed, bad_reply, illegal_move or resigned."""

    def __init__(self, reason: str, detail: str) -> None:
        super().__init__(reason, detail)
        self.reason = reason
        self.detail = detail.encode(errors="replace").decode()  # a lone surrogate can't be stored

    def __str__(self) -> str:
        return self.detail


def late(seconds: float) -> SeatFailure:
    return SeatFailure("timeout", f"no move within {seconds:.3g} s")


def unready(seconds: float) -> SeatFailure:
    return SeatFailure("timeout", f"not ready within {seconds:.3g} s")
