"""Builds a version and takes it through positions, as `azul check --sandbox` does."""

import shlex
from collections.abc import Callable
from functools import cached_property

from azul.arena.check import check
from azul.arena.probes import Probe, probes
from azul.league.settings import LeagueSettings
from azul.league.submissions.shelf import Shelf
from azul.players.entrants.build import BuildError
from azul.players.plugins.spec import SpecError
from azul.v1 import league_pb2 as pb

_OUTPUT_CHARACTERS = 8000
_MOST_FAILURES = 3  # more would mostly repeat one mistake, and keep its owner waiting


class Inspector:
    def __init__(self, settings: LeagueSettings, shelf: Shelf) -> None:
        self._settings = settings
        self._shelf = shelf
        # By a version's hash, how many positions it has been through. It is -1 during the build.
        self._progress: dict[str, int] = {}

    @cached_property
    def positions(self) -> list[Probe]:
        return probes(self._settings.rules, self._settings.seats)

    def progress(self, digest: str) -> int | None:
        """The positions that are done; -1 while it builds; None unless it is being inspected."""
        return self._progress.get(digest)

    def forget(self, digest: str) -> None:
        self._progress.pop(digest, None)

    def inspect(self, name: str, digest: str, fetch: Callable[[str], bytes]) -> list[pb.BotFailure]:
        """What its owner must fix. It blocks, and raises only for a fault of this machine's."""
        self._progress[digest] = -1
        failures = self._failures(name, digest, fetch)
        for failure in failures:
            failure.problem = self._shelf.scrubbed(failure.problem, digest)
            failure.output = self._shelf.scrubbed(failure.output, digest)[-_OUTPUT_CHARACTERS:]
        return failures

    def command_to_repeat(self, digest: str, position: str) -> str:
        """Gives one position to the bot in the current folder. Any shell takes double quotes."""
        bot = shlex.quote(self._shelf.at_home(digest))
        seconds, startup = self._settings.probe_seconds, self._settings.startup_seconds
        limits = f"--seconds {seconds:g} --startup-seconds {startup:g}"
        return f'azul check {bot} --position "{position}" {limits}'

    def _failures(
        self, name: str, digest: str, fetch: Callable[[str], bytes]
    ) -> list[pb.BotFailure]:
        try:
            entrant = self._shelf.place(self._shelf.reference(name, digest), fetch)
            entrant.verify()
        except SpecError as error:
            return [pb.BotFailure(during="bot.toml", problem=as_text(str(error)))]
        except BuildError as error:
            failure = pb.BotFailure(
                during="the build",
                problem=as_text(str(error)),
                advice="A build has no network, and sees only the entry's own files.",
                output=as_text(error.output),
                command="azul check .",
            )
            return [failure]

        settings, failures = self._settings, []
        self._progress[digest] = 0
        seconds, startup = settings.probe_seconds, settings.startup_seconds
        findings = check(entrant, self.positions, seconds, startup, self._shelf.sandbox)
        for done, finding in enumerate(findings, 1):
            self._progress[digest] = done
            if finding.reason:
                failure = pb.BotFailure(
                    during=finding.name,
                    problem=as_text(f"{finding.reason}: {finding.detail}"),
                    advice=finding.advice,
                    output=as_text(finding.stderr),
                    command=self.command_to_repeat(digest, finding.position),
                )
                failures.append(failure)
            if len(failures) == _MOST_FAILURES:
                break
        return failures


def as_text(text: str) -> str:
    """What a bot wrote may hold half a character, which a message can't carry."""
    return text.encode(errors="replace").decode()
