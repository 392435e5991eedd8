"""What `azul bot` does at a server: plays a match, or each match of a tournament."""

import json
import time
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TextIO

import click

from azul.cli.shared.options import notice
from azul.match import SeatFailure
from azul.players.seats.guest import Guest
from azul.text import legible
from azul.wire.results import result_from_proto
from azul_client import AzulError, Client, IllegalMoveError, Seat, Start

_RETRY_SECONDS = 0.25


@dataclass
class Visit:
    client: Client
    guest: Guest
    results: TextIO
    as_json: bool

    def create(self, against: Sequence[str], seat: int) -> str:
        if seat > len(against):
            raise click.UsageError(f"--seat must be from 1 to {len(against) + 1}.")
        bots: list[str | None] = [*against[:seat], None, *against[seat:]]
        return self.client.create_match(len(bots), bots=bots).id

    def play(self, seat: Seat) -> None:
        notice(f"seated in match {seat.match_id}")
        try:
            self._play(seat)
        except BaseException as error:
            notice(f"to take up the seat again: --match {seat.match_id} --token={seat.token}")
            if isinstance(error, SeatFailure):
                raise click.ClickException(legible(_why(error))) from None
            raise

    def play_tournament(self, token: str) -> None:
        """A failure of the bot's costs one game. It raises only if the server can't be used."""
        lost = announced = ""
        while not (reply := self.client.next_match(token)).over:
            if not announced:
                announced = f"entered as {reply.entrant}; the secret's hash is {reply.secret_hash}"
                notice(announced)
            if reply.match_id and reply.match_id == lost:
                time.sleep(_RETRY_SECONDS)  # until the referee gives up on our move
            elif reply.match_id:
                try:
                    self._play(self.client.seat(reply.match_id, token))
                    continue
                except IllegalMoveError as error:
                    lost = reply.match_id
                    notice(f"match {lost}: {error}")
                except AzulError as error:
                    if error.reason != "MATCH_NOT_FOUND":  # a resumed tournament forgets its match
                        raise
                except Exception as error:
                    lost = reply.match_id
                    notice(f"match {lost}: {_why(error)}")
                self.guest.close()

    def _play(self, seat: Seat) -> None:
        start = Start()

        def begin(message: Start) -> None:
            start.CopyFrom(message)
            self.guest.start(message)

        ended = seat.play(self.guest.choose, on_start=begin)
        result, names = result_from_proto(ended), list(start.players)
        if self.as_json:
            facts = {"match": seat.match_id, "seat": start.seat, "players": names}
            forfeits = [{"seat": s, "reason": reason} for s, reason in result.forfeits.items()]
            line = json.dumps(facts | asdict(result) | {"forfeits": forfeits})
        else:
            marks = dict.fromkeys(result.winners, " (wins)")
            marks |= {index: f" (forfeit: {why})" for index, why in result.forfeits.items()}
            seats = enumerate(zip(names, result.scores, strict=False))
            line = ", ".join(f"{name} {score}{marks.get(i, '')}" for i, (name, score) in seats)
            line = legible(line or f"the match is over: {result.ending}")
        click.echo(line, file=self.results)
        self.guest.finish(ended)


def _why(error: Exception) -> str:
    kind = error.reason if isinstance(error, SeatFailure) else type(error).__name__
    return f"the bot failed ({kind}): {error}"
