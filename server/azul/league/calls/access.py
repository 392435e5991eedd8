"""Who may make each call. A call that has no row here is not served."""

from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import Any

from azul.league.calls import entering, organizing, reading
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import denied


class Audience(Enum):
    ANYONE = auto()
    READERS = auto()  # anyone in a public league, and otherwise those who are signed in
    SIGNED_IN = auto()  # the handler then decides whose data the caller may touch
    ORGANIZER = auto()


Handler = Callable[[LeagueVisit, Any], Awaitable[Any]]

CALLS: dict[str, tuple[Audience, Handler]] = {
    "GetLeague": (Audience.ANYONE, reading.get_league),
    "SignUp": (Audience.ANYONE, reading.sign_up),
    "GetLeaderboard": (Audience.READERS, reading.get_leaderboard),
    "GetEntrant": (Audience.READERS, reading.get_entrant),
    "ListGames": (Audience.READERS, reading.list_games),
    "GetGame": (Audience.READERS, reading.get_game),
    "GetFinal": (Audience.READERS, reading.get_final),
    "Submit": (Audience.SIGNED_IN, entering.submit),
    "GetVersion": (Audience.SIGNED_IN, entering.get_version),
    "ActivateVersion": (Audience.SIGNED_IN, entering.activate_version),
    "RequestGames": (Audience.SIGNED_IN, entering.request_games),
    "GetGameLog": (Audience.SIGNED_IN, entering.get_game_log),
    "GetSource": (Audience.SIGNED_IN, entering.get_source),
    "GetOverview": (Audience.ORGANIZER, organizing.get_overview),
    "Invite": (Audience.ORGANIZER, organizing.invite),
    "ReplaceToken": (Audience.ORGANIZER, organizing.replace_token),
    "UpdateLeague": (Audience.ORGANIZER, organizing.update_league),
    "Disqualify": (Audience.ORGANIZER, organizing.disqualify),
    "StartFinal": (Audience.ORGANIZER, organizing.start_final),
    "StartGrading": (Audience.ORGANIZER, organizing.start_grading),
    "GetGrades": (Audience.ORGANIZER, organizing.get_grades),
}

# Of the server's other calls, readers may make these. The rest would let anyone start matches and
# searches, which take the cores on which entrants' clocks run, so they are the organizer's alone.
READING_MATCHES = frozenset(
    {"GetMatch", "GetRecord", "ListMatches", "PollEvents", "Replay", "WatchMatch"}
)


def admit(audience: Audience, *, organizer: bool, entrant: bool, public: bool) -> None:
    if organizer or audience is Audience.ANYONE or (audience is Audience.READERS and public):
        return
    if audience is Audience.ORGANIZER:
        raise denied("only the league's organizer can do this")
    if not entrant:
        raise denied("this is for the league's entrants: send `authorization: Bearer TOKEN`")
