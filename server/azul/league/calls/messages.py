"""Builds what several calls answer with, and checks what several take."""

import re
from typing import Any

from google.protobuf.timestamp_pb2 import Timestamp

from azul.league.accounts.people import Membership
from azul.league.accounts.roster import folded
from azul.league.calls.visit import LeagueVisit
from azul.league.ladder.games import BookedGame
from azul.league.league import League
from azul.league.submissions.versions import BotVersion
from azul.service.errors import invalid
from azul.text import check_name
from azul.v1 import league_pb2 as pb
from azul.v1.league_results_pb2 import LeagueTerms
from azul.wire.settings import clock_to_proto

_USUAL_PAGE, _LARGEST_PAGE = 100, 1000


def page_size(asked: int) -> int:
    if asked < 0:
        raise invalid("`page_size` can't be negative")
    return min(asked or _USUAL_PAGE, _LARGEST_PAGE)


def page_of(request: Any) -> tuple[int | None, int]:
    """The id that a page of a list ends before, and its size."""
    token = request.page_token
    if not re.fullmatch("[0-9]{0,19}", token) or int(token or 0) >= 2**63:
        raise invalid("`page_token` must be one that this call gave")
    return int(token) if token else None, page_size(request.page_size)


def plain_name(text: str) -> str:
    try:
        name = check_name(" ".join(text.split()))
        check_name(folded(name)[:1])  # it must hold something that can be seen
    except ValueError as error:
        raise invalid(f"`name`: {error}") from None
    return name


def short_text(text: str, field: str, longest: int) -> str:
    if len(text) > longest or "\0" in text:
        raise invalid(f"`{field}` is text of at most {longest} characters")
    return text


def timestamp(seconds: float | None) -> Timestamp | None:
    return None if seconds is None else Timestamp(seconds=int(seconds))


def terms_to_proto(league: League, terms_id: int | None) -> LeagueTerms | None:
    if terms_id is None:
        return None
    terms = league.terms[terms_id]
    texts: dict[str, Any] = {"rules": str(terms.rules), "clock": clock_to_proto(terms.clock)}
    return LeagueTerms(**vars(terms) | texts)


def version_to_proto(visit: LeagueVisit, version: BotVersion) -> pb.Version:
    league, table = visit.league, visit.league.ladder.ratings.table
    message = pb.Version(
        number=version.number,
        status=version.status,
        active=version.active,
        submit_time=timestamp(version.submitted),
        rating=table.rating(version.id),
        margin=table.margin(version.id),
        games=table.games(version.id),
        by_organizer=bool(version.by_organizer),
    )
    if visit.may_read_private(version.entrant):
        message.hash = version.hash
    progress = league.inspector.progress(version.hash)
    if version.status == pb.VERSION_STATUS_WAITING and progress is not None:
        message.status = pb.VERSION_STATUS_BUILDING if progress < 0 else pb.VERSION_STATUS_CHECKING
    last = next((v for v in league.versions.lineage(version) if table.games(v.id)), None)
    if message.games and last:
        message.compared_with = last.number
        message.chance_better = round(table.chance_better(version.id, last.id), 3)
    return message


def game_to_proto(visit: LeagueVisit, game: BookedGame) -> pb.LeagueGame:
    seats = [
        pb.LeagueSeat(
            name=visit.name_of(seat.entrant),
            version=visit.league.versions[seat.version].number,
            score=seat.score,
            rank=seat.place,
            result=seat.result,
        )
        for seat in game.seats
    ]
    return pb.LeagueGame(
        match_id=game.match_id,
        kind=game.kind,
        time=timestamp(game.played),
        seats=seats,
        voided_for=game.voided_for,
        void_time=timestamp(game.void_time),
    )


def member_to_proto(visit: LeagueVisit, member: Membership) -> pb.Member:
    """For the staff. With its token an assistant could act for the entry."""
    return pb.Member(
        id=str(member.id),
        name=member.person.name,
        email=member.person.email,
        entrant=member.entrant.name,
        token=member.token if visit.organizer else "",
        student_id=member.person.student_id,
        revoked=member.revoked,
    )
