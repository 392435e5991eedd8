"""Who may make each call. A call that has no row here is not served."""

from collections.abc import Awaitable, Callable
from enum import Enum, auto
from typing import Any

from azul.league.calls import entering, organizing, reading
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import denied


class AccessLevel(Enum):
    ANYONE = auto()
    READERS = auto()  # anyone in a public league, and otherwise those who are signed in
    SIGNED_IN = auto()  # the handler then decides whose data the caller may touch
    ORGANIZER = auto()


Handler = Callable[[LeagueVisit, Any], Awaitable[Any]]

CALLS: dict[str, tuple[AccessLevel, Handler]] = {
    "GetLeague": (AccessLevel.ANYONE, reading.get_league),
    "SignUp": (AccessLevel.ANYONE, reading.sign_up),
    "GetLeaderboard": (AccessLevel.READERS, reading.get_leaderboard),
    "GetEntrant": (AccessLevel.READERS, reading.get_entrant),
    "ListGames": (AccessLevel.READERS, reading.list_games),
    "GetGame": (AccessLevel.READERS, reading.get_game),
    "GetFinal": (AccessLevel.READERS, reading.get_final),
    "Submit": (AccessLevel.SIGNED_IN, entering.submit),
    "GetVersion": (AccessLevel.SIGNED_IN, entering.get_version),
    "ActivateVersion": (AccessLevel.SIGNED_IN, entering.activate_version),
    "RequestGames": (AccessLevel.SIGNED_IN, entering.request_games),
    "GetGameLog": (AccessLevel.SIGNED_IN, entering.get_game_log),
    "GetSource": (AccessLevel.SIGNED_IN, entering.get_source),
    "GetOverview": (AccessLevel.ORGANIZER, organizing.get_overview),
    "Invite": (AccessLevel.ORGANIZER, organizing.invite),
    "ReplaceToken": (AccessLevel.ORGANIZER, organizing.replace_token),
    "UpdateLeague": (AccessLevel.ORGANIZER, organizing.update_league),
    "Disqualify": (AccessLevel.ORGANIZER, organizing.disqualify),
    "StartFinal": (AccessLevel.ORGANIZER, organizing.start_final),
    "StartGrading": (AccessLevel.ORGANIZER, organizing.start_grading),
    "GetGrades": (AccessLevel.ORGANIZER, organizing.get_grades),
}

# Of the server's other calls, readers may make these. The rest would let anyone start matches and
# searches, which take the cores on which entrants' clocks run, so they are the organizer's alone.
READING_MATCHES = frozenset(
    {"GetMatch", "GetRecord", "ListMatches", "PollEvents", "Replay", "WatchMatch"}
)


def admit(audience: AccessLevel, *, organizer: bool, entrant: bool, public: bool) -> None:
    if organizer or audience is AccessLevel.ANYONE or (audience is AccessLevel.READERS and public):
        return
    if audience is AccessLevel.ORGANIZER:
        raise denied("only the league's organizer can do this")
    if not entrant:
        raise denied("this is for the league's entrants: send `authorization: Bearer TOKEN`")
