"""Builds what several calls answer with, and checks what several take."""

from google.protobuf.timestamp_pb2 import Timestamp

from azul.league.accounts.registry import Membership
from azul.league.calls.visit import LeagueVisit
from azul.league.ladder.games import BookedGame
from azul.league.league import League
from azul.league.submissions.versions import BotVersion
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb

_USUAL_PAGE, _LARGEST_PAGE = 100, 1000


def page_size(asked: int) -> int:
    if asked < 0:
        raise invalid("`page_size` can't be negative")
    return min(asked or _USUAL_PAGE, _LARGEST_PAGE)


def short_text(text: str, field: str, longest: int) -> str:
    if len(text) > longest or "\0" in text:
        raise invalid(f"`{field}` is text of at most {longest} characters")
    return text


def timestamp(seconds: float) -> Timestamp:
    return Timestamp(seconds=int(seconds))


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
    )
    if visit.may_read_private(version.entrant):
        message.hash = version.hash
    progress = league.inspector.progress(version.hash)
    if version.status == pb.VERSION_STATUS_WAITING and progress is not None:
        message.status = pb.VERSION_STATUS_BUILDING if progress < 0 else pb.VERSION_STATUS_CHECKING
    if message.games:
        numbers = range(version.number - 1, 0, -1)
        earlier = (league.versions.numbered(version.entrant, number) for number in numbers)
        if last := next((v for v in earlier if table.games(v.id)), None):
            message.compared_with = last.number
            message.chance_better = round(table.chance_better(version.id, last.id), 3)
    return message


def game_to_proto(league: League, game: BookedGame) -> pb.LeagueGame:
    seats = [
        pb.LeagueSeat(
            name=league.accounts[seat.entrant].name,
            version=league.versions[seat.version].number,
            score=seat.score,
            rank=seat.place,
            result=seat.result,
        )
        for seat in game.seats
    ]
    time = timestamp(game.played)
    return pb.LeagueGame(match_id=game.match_id, kind=game.kind, time=time, seats=seats)


def member_to_proto(member: Membership) -> pb.Member:
    """It holds the token, so it is for the organizer alone."""
    return pb.Member(
        id=str(member.id),
        name=member.person.name,
        email=member.person.email,
        entrant=member.entrant.name,
        token=member.token,
        revoked=member.revoked,
    )
