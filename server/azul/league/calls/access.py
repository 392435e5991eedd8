"""Who may make each call. A call that has no row here is not served."""

from collections.abc import Awaitable, Callable
from enum import IntEnum
from typing import Any

from azul.league.calls import entering, grading, organizing, people, reading, sign_in
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import denied


class AccessLevel(IntEnum):
    """Each may make the calls of those before it. A public league's strangers are readers."""

    ANYONE = 0
    READERS = 1
    SIGNED_IN = 2  # the handler then decides whose data the caller may touch
    STAFF = 3
    ORGANIZER = 4


ANYONE, READERS, SIGNED_IN, STAFF, ORGANIZER = AccessLevel

Handler = Callable[[LeagueVisit, Any], Awaitable[Any]]

CALLS: dict[str, tuple[AccessLevel, Handler]] = {
    "GetLeague": (ANYONE, reading.get_league),
    "SignUp": (ANYONE, reading.sign_up),
    "StartSignIn": (ANYONE, sign_in.start_sign_in),
    "FinishSignIn": (ANYONE, sign_in.finish_sign_in),
    "GetLeaderboard": (READERS, reading.get_leaderboard),
    "GetEntrant": (READERS, reading.get_entrant),
    "ListGames": (READERS, reading.list_games),
    "GetGame": (READERS, reading.get_game),
    "GetFinal": (READERS, reading.get_final),
    "Submit": (SIGNED_IN, entering.submit),
    "GetVersion": (SIGNED_IN, entering.get_version),
    "ActivateVersion": (SIGNED_IN, entering.activate_version),
    "RequestGames": (SIGNED_IN, entering.request_games),
    "GetGameLog": (SIGNED_IN, entering.get_game_log),
    "ReviewGameMove": (SIGNED_IN, entering.review_game_move),
    "GetSource": (SIGNED_IN, entering.get_source),
    "GetOverview": (STAFF, organizing.get_overview),
    "GetSources": (STAFF, organizing.get_sources),
    "ListActions": (STAFF, organizing.list_actions),
    "StartGrading": (STAFF, grading.start_grading),
    "CancelGrading": (STAFF, grading.cancel_grading),
    "ListGradings": (STAFF, grading.list_gradings),
    "GetGrades": (STAFF, grading.get_grades),
    "RerunGame": (STAFF, grading.rerun_game),
    "VoidGame": (ORGANIZER, grading.void_game),
    "StartFinal": (ORGANIZER, grading.start_final),
    "Invite": (ORGANIZER, people.invite),
    "GetLinks": (ORGANIZER, people.get_links),
    "ReplaceToken": (ORGANIZER, people.replace_token),
    "ReplaceOrganizerToken": (ORGANIZER, people.replace_organizer_token),
    "RenameMember": (ORGANIZER, people.rename_member),
    "RemoveMember": (ORGANIZER, people.remove_member),
    "ForgetMember": (ORGANIZER, people.forget_member),
    "SetAssistant": (ORGANIZER, people.set_assistant),
    "UpdateLeague": (ORGANIZER, organizing.update_league),
    "Extend": (ORGANIZER, organizing.extend),
    "Disqualify": (ORGANIZER, organizing.disqualify),
    "SetBoss": (ORGANIZER, organizing.set_boss),
    "Announce": (ORGANIZER, organizing.announce),
}

_READING_MATCHES = "GetMatch", "GetRecord", "ListMatches", "PollEvents", "Replay", "WatchMatch"
_REFUSALS = {
    READERS: "this is for the league's entrants: send `authorization: Bearer TOKEN`",
    SIGNED_IN: "this is for the league's entrants: send `authorization: Bearer TOKEN`",
    STAFF: "only the league's organizer and assistants can do this",
    ORGANIZER: "only the league's organizer can do this",
}


def audience_of_other_call(method: str, aliases: bool) -> AccessLevel:
    """Most of the server's other calls would let anyone start matches and searches, which take the
    cores on which entrants' clocks run. A match may hold a real name that an alias is to hide."""
    if method == "DeleteMatch":
        raise denied("a league's games are its results, and can't be deleted: use `VoidGame`")
    if method in _READING_MATCHES:
        return STAFF if aliases else READERS
    return ANYONE if method == "GetInfo" else ORGANIZER


def level_of(*, organizer: bool, assistant: bool, entrant: bool, public: bool) -> AccessLevel:
    if organizer or assistant:
        return ORGANIZER if organizer else STAFF
    return SIGNED_IN if entrant else READERS if public else ANYONE


def admit(audience: AccessLevel, level: AccessLevel) -> None:
    if level < audience:
        raise denied(_REFUSALS[audience])
