"""A seat for any entrant in a process of its own, which speaks JSON lines."""

import math
import os
import sys
from collections.abc import Iterable

from azul.match import Answer, Ended, Forfeited, Match, Result, SeatFailure, late, unready
from azul.players.entrants.diagnosis import diagnose
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import CommandSpec
from azul.players.processes import system
from azul.players.processes.child import MAX_STDERR, Child, Exit, Launch, LaunchError
from azul.players.processes.countdown import Countdown
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.seats.stdio import SAY_WHEN_LOADED
from azul.rules import Game, Move, Rules, bot_seed
from azul.v1 import play_pb2
from azul.wire.conversation import start_of
from azul.wire.json_lines import MAX_LINE, ProtocolError, line_of, parse_reply, turn_line
from azul.wire.results import ended_to_proto

_PARTING_SECONDS = 1.0  # to read `over` and exit


class ProcessSeat:
    """Without a sandbox, and with `reuse`, the process is kept for the next game, until `close`.

    With `echo`, its stderr is copied to ours. A `patient` seat is for a Python bot whose time
    somebody else keeps: `launch` waits until the bot is loaded, and no move is ever late.

    If the process that watches over the bot is killed, that is our fault, unless the bot is
    `suspected` of doing it because it has happened before.
    """

    def __init__(
        self,
        entrant: Entrant,
        sandbox: Sandbox | None = None,
        *,
        echo: bool = False,
        reuse: bool = True,
        patient: bool = False,
        suspected: bool = False,
    ) -> None:
        self._entrant = entrant
        self._sandbox = sandbox
        self._echo = echo
        self._patient = patient
        self._suspected = suspected and sandbox is None  # in there it can kill nothing of ours
        self._child: Child | None = None
        self._reusable = reuse and sandbox is None
        self._used = False
        self._unread = b""
        self._tail = self._untaken = ""  # of the stderr of a process that has ended

    def start(self, match: Match, seat: int, seconds: float) -> None:
        seed = bot_seed(match.settings.secret, seat)
        self.greet(seat, match.names, match.game.rules, seed, seconds)

    def launch(self) -> None:
        """Starts the process ahead of a game, unless it runs."""
        if self._child is None:
            self._unread, self._used = b"", False
            sandbox, launch = self._sandbox, self._plan()
            self._child = sandbox.start(launch, self._entrant) if sandbox else system.start(launch)
            if self._patient:
                self._receive(Countdown())

    def greet(
        self, seat: int, players: list[str], rules: Rules, rng_seed: int, seconds: float
    ) -> None:
        """`start`, for a caller that has no `Match`."""
        line = line_of(start_of(seat, players, rules, rng_seed))
        if self._child is not None and self._used:
            self._child.take_stderr(forget=True)
            try:
                return self._await_ready(line, seconds)
            except SeatFailure:  # a bot may play one game and no more
                self._reusable = False
                self.dismiss()
        self._tail = self._untaken = ""
        self.launch()
        self._used = True
        self._await_ready(line, seconds)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move | Answer, float]:
        limit = math.inf if seconds is None or self._patient else seconds
        countdown = self._send(turn_line(game, number, seconds), limit)
        try:
            reply = self._receive(countdown)
        except TimeoutError:
            raise late(limit) from None
        used = min(countdown.used(), limit)
        self._set_suspended(True)
        if reply is None:
            raise SeatFailure("bad_reply", "it said `ready` where a move was due")
        answer, turn = reply
        if turn not in (None, number):
            raise SeatFailure("bad_reply", f"it answered turn {turn} in turn {number}")
        return answer, used

    def finish(self, match: Match) -> None:
        assert match.result is not None
        self.part(match.result, match.forfeits.values())

    def part(self, result: Result, forfeits: Iterable[Forfeited] = ()) -> None:
        """`finish`, for a caller that has no `Match`."""
        assert self._child is not None
        forfeits = list(forfeits) or [Forfeited(*forfeit) for forfeit in result.forfeits.items()]
        over = play_pb2.Over(result=ended_to_proto(Ended(result), forfeits))
        line = line_of(play_pb2.PlayResponse(over=over))
        self._set_suspended(False)
        if not self._child.write(line, Countdown(_PARTING_SECONDS)) or not self._reusable:
            self.close()

    def take_stderr(self) -> str:
        """What the bot has printed since the last call."""
        untaken, self._untaken = self._untaken, ""
        return self._child.take_stderr() if self._child else untaken

    def dismiss(self) -> str:
        return self.close(grace=0.0)

    def close(self, grace: float = _PARTING_SECONDS) -> str:
        """Ends the process, and returns the tail of its stderr."""
        if self._child is not None:
            self._tail = self._child.stop(grace).stderr
            self._untaken = self._child.take_stderr()
            self._child = None
        return self._tail

    def kill(self) -> None:
        """Ends the process from another thread."""
        if child := self._child:
            child.kill()

    def _plan(self) -> Launch:
        spec = self._entrant.anchored
        if isinstance(spec, CommandSpec):
            argv = list(spec.argv)
        else:
            argv = [sys.executable, "-P", "-m", "azul.players.seats.stdio", str(spec)]
            argv += [SAY_WHEN_LOADED] * self._patient
        # The sandbox and other machines lack this, so it must not hide a forgotten flush here.
        env = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
        return Launch(argv, self._entrant.directory, env, max_output=MAX_STDERR, echo=self._echo)

    def _await_ready(self, line: bytes, seconds: float) -> None:
        try:
            reply = self._receive(self._send(line, seconds))
        except TimeoutError:
            raise unready(seconds) from None
        if reply is not None:
            raise SeatFailure("bad_reply", 'it must reply to `start` with {"ready":{}}')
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
                try:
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

    def _failure(self, ended: Exit) -> Exception:
        if ended.cause == "lost" and not self._suspected:
            return LaunchError(f"{self._entrant.name} was ended: {ended}")
        why = diagnose(self._entrant, ended, self._sandbox.packages if self._sandbox else None)
        reason = "bad_reply" if ended.cause == "output" else "crashed"
        return SeatFailure(reason, f"{ended}: {why}" if why else str(ended), str(ended))

    def _set_suspended(self, suspended: bool) -> None:
        if self._sandbox is not None and self._child is not None:
            self._child.set_suspended(suspended)
