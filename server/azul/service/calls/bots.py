"""`BotService`: the installed bots, and analysis."""

from azul.match import Match, SeatFailure
from azul.players.plugins.bot import Candidate
from azul.players.plugins.messages import candidate_to_proto, review_to_proto
from azul.players.plugins.review import REVIEW_NODES, counts_to_search, judge
from azul.players.plugins.spec import SpecError
from azul.rules import Game, Phase
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.calls.authority import seat_in
from azul.service.errors import ApiError, invalid
from azul.service.live.lobby import Lobby
from azul.v1 import bot_service_pb2 as pb
from azul.v1 import match_pb2
from azul.wire.moves import given_move

_ANALYSIS_SECONDS = 0.5
_CANDIDATES = 3

_Search = pb.AnalyzeRequest | pb.ReviewMoveRequest


async def list_bots(
    lobby: Lobby, request: pb.ListBotsRequest, caller: Caller
) -> pb.ListBotsResponse:
    config = lobby.config
    response = pb.ListBotsResponse(
        max_analysis_seconds=config.max_analysis_seconds if _may_analyze(lobby, caller) else 0
    )
    for bot in sorted(await lobby.hosting.pool.bots(), key=lambda bot: bot.name):
        info = response.bots.add(name=bot.name, description=bot.description, analyzes=bot.analyzes)
        for option in bot.options:
            info.options.add(name=option.name, type=option.type, default_value=option.default)
    return response


async def analyze(lobby: Lobby, request: pb.AnalyzeRequest, caller: Caller) -> pb.AnalyzeResponse:
    if request.match_id:
        game = await _game_for_hint(lobby, request, caller)
    else:
        lobby.keys.admit(caller)  # a seat's token stands in for the key only in its own match
        _require_possible(lobby, request, caller)
        game = _game_to_search(request)
    if request.count < 0:
        raise invalid("`count` must be 0 or more")
    count = min(request.count or _CANDIDATES, len(game.legal_moves()))
    candidates = await _search(lobby, request, caller, game, count)
    return pb.AnalyzeResponse(candidates=map(candidate_to_proto, candidates))


async def review_move(
    lobby: Lobby, request: pb.ReviewMoveRequest, caller: Caller
) -> pb.ReviewMoveResponse:
    _require_possible(lobby, request, caller)
    game = _game_to_search(request)
    move = given_move(request)
    game.preview(move)  # refuses an illegal move
    if not (request.seconds or request.nodes or request.bot):
        request.nodes = REVIEW_NODES  # as in `azul analyze`
    for count in counts_to_search(game):
        candidates = await _search(lobby, request, caller, game, count)
        if not candidates:
            raise ApiError("ANALYSIS_FAILED", "the analyzing bot found no move")
        reviewed = judge(game, move, candidates, request.nodes or None)
        if reviewed.played:
            break
    return pb.ReviewMoveResponse(review=review_to_proto(reviewed))


def require_no_consulting(
    lobby: Lobby, header: match_pb2.Match, match: Match, caller: Caller
) -> None:
    """Where analysis is off, a bot may sit down only at a game that nobody can have seen before.
    Anywhere else, its move would be an analysis of a position that the caller chose."""
    is_chosen = header.origin != match_pb2.ORIGIN_NEW_GAME or header.seed_chosen
    if (is_chosen or match.settings.deals or match.started) and not _may_analyze(lobby, caller):
        message = (
            "analysis is switched off, so a hosted bot plays only from the start of a match with"
            " no position, record, seed or deals, unless the call has the admin key"
        )
        raise ApiError("ANALYSIS_DISABLED", message)


def _may_analyze(lobby: Lobby, caller: Caller) -> bool:
    return lobby.config.analysis or lobby.keys.is_admin(caller)


def _require_possible(lobby: Lobby, request: _Search, caller: Caller) -> None:
    if not _may_analyze(lobby, caller):
        raise ApiError("ANALYSIS_DISABLED", "the organizer has switched analysis off")
    for field in ("seconds", "nodes"):
        if not getattr(request, field) >= 0:
            raise invalid(f"`{field}` must be 0 or more")


async def _game_for_hint(lobby: Lobby, request: pb.AnalyzeRequest, caller: Caller) -> Game:
    live, seat = await seat_in(lobby, request.match_id, request.token, caller)
    if request.position or request.bot:
        raise invalid("a hint for `match_id` takes no `position` and no `bot`")
    if not live.header.policy.hints:
        raise ApiError("NOT_ALLOWED", "this match's policy allows no hints")
    _require_possible(lobby, request, caller)
    match = live.match
    if match.result is not None or not match.started or match.game.to_move != seat:
        match.refuse_turn(seat, match.turn)
    return match.game.copy()


def _game_to_search(request: _Search) -> Game:
    game = fields.position(request.position)
    if game.phase is Phase.DEAL:
        raise ApiError("INVALID_POSITION", "no move is due: the position waits for a deal")
    return game


async def _search(
    lobby: Lobby, request: _Search, caller: Caller, game: Game, count: int
) -> list[Candidate]:
    spec = fields.installed_bot(request.bot) if request.bot else None
    cap = lobby.config.max_analysis_seconds
    # With `nodes` the answer must repeat, so the default time must not cut it short.
    seconds = min(request.seconds or (cap if request.nodes else _ANALYSIS_SECONDS), cap)
    try:
        with lobby.quotas.analyses.holding(caller.peer):
            async with lobby.hosting.questions.place(caller.peer):
                candidates = await lobby.hosting.pool.analyze(
                    spec, game, seconds=seconds, nodes=request.nodes or None, count=count
                )
    except SpecError as error:
        raise fields.bot_refusal(error) from None
    except SeatFailure as failure:
        raise ApiError("ANALYSIS_FAILED", f"the analyzing bot failed: {failure.detail}") from None
    return candidates[:count]
