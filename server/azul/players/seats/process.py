"""A seat for any entrant in a process of its own, which speaks JSON lines."""

import math
import os
import sys
from collections.abc import Iterable, Mapping
from typing import NoReturn

from azul.match import Answer, Ended, Forfeited, Result, SeatFailure, late, unready
from azul.players.entrants.diagnosis import diagnose
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.bot import Unavailable
from azul.players.plugins.spec import CommandSpec
from azul.players.processes import system
from azul.players.processes.blame import MachineTrouble, excuse
from azul.players.processes.child import MAX_STDERR, Child, Exit, Launch
from azul.players.processes.countdown import Countdown
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.asides import aside_in
from azul.players.seats.seat import Seat, Seating
from azul.players.seats.stdio import SAY_WHEN_LOADED
from azul.rules import Game, Move
from azul.v1 import play_pb2
from azul.wire.conversation import start_of
from azul.wire.json_lines import (
    MAX_LINE,
    ProtocolError,
    check_ready,
    line_of,
    parse_reply,
    turn_line,
)
from azul.wire.results import ended_to_proto

_PARTING_SECONDS = 1.0  # to read `over` and exit


class UnknownVariant(SeatFailure):
    """The program does not say that it can play these rules."""


class ProcessSeat(Seat):
    """With `reuse`, which is the default outside a sandbox, the process is kept for the next game.

    With `echo`, its stderr is copied to ours. An `untimed` seat is for a Python bot whose time
    somebody else keeps: `launch` waits until the bot is loaded, and it is never late. A caller that
    will try the game again may set `first_try`, under which a kill from outside is excused.
    """

    def __init__(
        self,
        entrant: Entrant,
        sandbox: Sandbox | None = None,
        *,
        echo: bool = False,
        reuse: bool | None = None,
        untimed: bool = False,
    ) -> None:
        self.first_try = False
        self._entrant = entrant
        self._sandbox = sandbox
        self._echo = echo
        self._untimed = untimed
        self._child: Child | None = None
        self._reusable = sandbox is None if reuse is None else reuse
        self._used = False
        self._late = False  # it has yet to answer a turn whose time is up
        self._unread = self._last_line = b""
        self._counts: dict[str, int] = {}
        self._tail = self._untaken = ""  # of the stderr of a process that has ended

    def launch(self) -> None:
        """Starts the process ahead of a game, unless it runs."""
        if self._child is None:
            self._unread, self._used, self._late = b"", False, False
            sandbox, launch = self._sandbox, self._plan()
            self._child = sandbox.start(launch, self._entrant) if sandbox else system.start(launch)
            if self._untimed:
                self._receive(Countdown())

    def start(self, seating: Seating, seconds: float) -> None:
        self._start, self._counts = (seating, seconds), {}
        if self._child is not None and self._used:
            self._child.take_stderr(forget=True)
            try:
                return self._await_ready(seating, seconds)
            except SeatFailure:  # a bot may play one game and no more
                self._reusable = False
                self.dismiss()
        self._tail = self._untaken = ""
        self.launch()
        self._used = True
        self._await_ready(seating, seconds)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        if self._late:
            self._catch_up()
        limit = math.inf if seconds is None or self._untimed else seconds
        countdown = self._send(turn_line(game, number, seconds), limit)
        try:
            reply = self._receive(countdown)
            used = min(countdown.used(), limit)
        except TimeoutError:
            self._late = True
            raise late(limit) from None
        finally:
            self._set_suspended(True)
        if reply is None:
            raise SeatFailure("bad_reply", "it said `ready` where a move was due")
        answer, turn = reply
        if turn not in (None, number):
            raise SeatFailure("bad_reply", f"it answered turn {turn} in turn {number}")
        return answer, used

    def finish(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        assert self._child is not None
        forfeits = list(forfeits) or [Forfeited(*forfeit) for forfeit in result.forfeits.items()]
        over = play_pb2.Over(result=ended_to_proto(Ended(result), forfeits))
        line = line_of(play_pb2.PlayResponse(over=over))
        self._set_suspended(False)
        told = self._child.write(line, Countdown(_PARTING_SECONDS))
        if self._late or not (told and self._reusable):
            self.close()

    @property
    def is_kept(self) -> bool:
        """Whether the next game would be played by a process that has played before."""
        return self._child is not None and self._used

    def counts(self) -> Mapping[str, int]:
        return self._counts

    def take_stderr(self) -> str:
        """What the bot has printed since the last call."""
        untaken, self._untaken = self._untaken, ""
        return self._child.take_stderr() if self._child else untaken

    def dismiss(self) -> str:
        self._stop(grace=0.0)
        return self._tail

    def close(self) -> None:
        self._stop(_PARTING_SECONDS)

    def kill(self) -> None:
        """Ends the process from another thread."""
        if child := self._child:
            child.kill()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a process can't be copied")

    def _stop(self, grace: float) -> None:
        if self._child is not None:
            self._tail = self._child.stop(grace).stderr
            self._untaken = self._child.take_stderr()
            self._child = None

    def _catch_up(self) -> None:
        """Drops the answer that was late. A bot that still has none is started afresh."""
        self._late = False
        self._set_suspended(False)
        try:
            self._receive(Countdown(self._start[1], shared_core=self._sandbox is not None))
        except TimeoutError:
            self.dismiss()
            self.start(*self._start)

    def _plan(self) -> Launch:
        spec = self._entrant.anchored
        if isinstance(spec, CommandSpec):
            argv = spec.command
        else:
            argv = [sys.executable, "-P", "-m", "azul.players.seats.stdio", str(spec)]
            argv += [SAY_WHEN_LOADED] * self._untimed
        # The sandbox and other machines lack this, so it must not hide a forgotten flush here.
        env = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
        return Launch(argv, self._entrant.directory, env, max_output=MAX_STDERR, echo=self._echo)

    def _await_ready(self, seating: Seating, seconds: float) -> None:
        line, seconds = line_of(start_of(*seating)), math.inf if self._untimed else seconds
        try:
            reply = self._receive(self._send(line, seconds))
        except TimeoutError:
            raise unready(seconds) from None
        if reply is not None:
            raise SeatFailure("bad_reply", 'it must reply to `start` with {"ready":{}}')
        try:
            check_ready(self._last_line, seating.rules)
        except ProtocolError as error:
            raise UnknownVariant("failed_to_start", str(error)) from None
        self._set_suspended(True)

    def _send(self, line: bytes, seconds: float) -> Countdown:
        """Starts the bot's clock, once it has the line and may run."""
        assert self._child is not None
        self._set_suspended(False)
        if not self._child.write(line, Countdown(seconds)):
            raise SeatFailure("timeout", "it does not read its stdin")
        return Countdown(seconds, shared_core=self._sandbox is not None)

    def _receive(self, countdown: Countdown) -> tuple[Move | Answer, int | None] | None:
        assert self._child is not None
        last_look = False
        while True:
            line, newline, rest = self._unread.lstrip().partition(b"\n")
            if len(line) > MAX_LINE:
                raise SeatFailure("bad_reply", f"it wrote a line of more than {MAX_LINE} bytes")
            if newline:
                self._unread = rest
                if (aside := aside_in(line)) is not None:
                    self._hear(aside)
                    continue
                try:
                    self._last_line = line
                    return parse_reply(line)
                except ProtocolError as error:
                    raise SeatFailure("bad_reply", str(error), "its line was no answer") from None
            if last_look:
                raise TimeoutError
            last_look = countdown.is_up()
            data = self._child.read_within(countdown)
            if data is None:
                raise TimeoutError
            if not data and not line:
                raise self._failure(self._child.stop(_PARTING_SECONDS))
            self._unread = line + (data or b"\n")

    def _hear(self, aside: dict[str, int] | Unavailable) -> None:
        """A bot in the sandbox is not believed: it could dodge a loss, or use up a run's tokens."""
        if not isinstance(aside, Unavailable):
            self._counts = {} if self._sandbox else aside
        elif self._sandbox:
            raise SeatFailure("bad_reply", "only a trusted bot may say that it is unavailable")
        else:
            raise aside

    def _failure(self, ended: Exit) -> Exception:
        folder = None if self._sandbox else self._entrant.directory
        if trouble := excuse(ended, repeated=not self.first_try, folder=folder):
            return MachineTrouble(f"{self._entrant.name} was ended: {trouble}")
        why = diagnose(self._entrant, ended, self._sandbox.packages if self._sandbox else None)
        reason = "bad_reply" if ended.cause == "output" else "crashed"
        return SeatFailure(reason, f"{ended}: {why}" if why else str(ended), str(ended))

    def _set_suspended(self, suspended: bool) -> None:
        if self._sandbox is not None and self._child is not None:
            self._child.set_suspended(suspended)
