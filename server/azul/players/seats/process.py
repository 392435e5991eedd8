"""A seat for any entrant in a process of its own, which speaks JSON lines."""

import math
import os
import sys

from azul.match import Match, SeatFailure, late, unready
from azul.players.entrants.entrant import Entrant
from azul.players.plugins.spec import CommandSpec
from azul.players.processes import system
from azul.players.processes.child import MAX_STDERR, Child, Launch, LaunchError
from azul.players.processes.countdown import Countdown
from azul.players.sandbox.bubblewrap import Sandbox
from azul.rules import Game, Move
from azul.wire.conversation import over_message, start_message
from azul.wire.json_lines import MAX_LINE, Answer, ProtocolError, line_of, parse_reply, turn_line

_PARTING_SECONDS = 1.0  # to read `over` and exit


class ProcessSeat:
    """Without a sandbox the process is kept for the next game, until `close`."""

    def __init__(
        self, entrant: Entrant, sandbox: Sandbox | None = None, *, echo: bool = False
    ) -> None:
        self._entrant = entrant
        self._sandbox = sandbox
        self._echo = echo
        self._child: Child | None = None
        self._reusable = sandbox is None
        self._used = False
        self._unread = b""
        self._stderr = ""

    def start(self, match: Match, seat: int, seconds: float) -> None:
        self.greet(line_of(start_message(match, seat)), seconds)

    def launch(self) -> None:
        """Starts the process ahead of a game, unless it runs."""
        if self._child is None:
            self._unread, self._used = b"", False
            self._child = system.start(self._plan())

    def greet(self, line: bytes, seconds: float) -> None:
        """`start`, with the message ready made."""
        self._stderr = ""
        if self._child is not None and self._used:
            self._child.take_stderr(forget=True)
            try:
                return self._await_ready(line, seconds)
            except SeatFailure:  # a bot may play one game and no more
                self._reusable = False
                self.dismiss()
        self.launch()
        self._used = True
        self._await_ready(line, seconds)

    def choose(self, game: Game, number: int, seconds: float | None) -> tuple[Move, float]:
        limit = math.inf if seconds is None else seconds
        countdown = self._send(turn_line(game, number, seconds), limit)
        try:
            answer = self._receive(countdown)
        except TimeoutError:
            raise late(limit) from None
        used = min(countdown.used(), limit)
        self._set_suspended(True)
        if answer is None:
            raise SeatFailure("bad_reply", "it said `ready` where a move was due")
        if answer.turn not in (None, number):
            raise SeatFailure("bad_reply", f"it answered turn {answer.turn} in turn {number}")
        return answer.move, used

    def finish(self, match: Match) -> None:
        self.part(line_of(over_message(match)))

    def part(self, line: bytes) -> None:
        """`finish`, with the message ready made."""
        assert self._child is not None
        self._set_suspended(False)
        if not self._child.write(line, Countdown(0.0)) or not self._reusable:
            self.close()

    def dismiss(self) -> str:
        return self.close(grace=0.0)

    def close(self, grace: float = _PARTING_SECONDS) -> str:
        """Ends the process, and returns the tail of its stderr."""
        if self._child is not None:
            self._stderr = self._child.stop(grace).stderr
            self._child = None
        return self._stderr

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
        # The sandbox and other machines lack this, so it must not hide a forgotten flush here.
        env = {key: value for key, value in os.environ.items() if key != "PYTHONUNBUFFERED"}
        launch = Launch(argv, self._entrant.workplace, env, max_output=MAX_STDERR, echo=self._echo)
        return self._sandbox.enclose(launch, self._entrant) if self._sandbox else launch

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

    def _receive(self, countdown: Countdown) -> Answer | None:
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
                    raise SeatFailure("bad_reply", str(error)) from None
            if last_look:
                raise TimeoutError
            last_look = countdown.is_up()
            data = self._child.read_within(countdown)
            if data is None:
                raise TimeoutError
            if not data and not line:
                ended = self._child.stop(_PARTING_SECONDS)
                if ended.cause == "lost":
                    raise LaunchError(f"{self._entrant.name} was ended: {ended}")
                raise SeatFailure("bad_reply" if ended.cause == "output" else "crashed", str(ended))
            self._unread = line + (data or b"\n")

    def _set_suspended(self, suspended: bool) -> None:
        if self._sandbox is not None and self._child is not None:
            self._child.set_suspended(suspended)
