"""`BotService`: the installed bots, and analysis."""

from azul.match import SeatFailure
from azul.players.plugins.spec import SpecError
from azul.rules import Phase
from azul.service import request_text as fields
from azul.service.access.keys import Caller
from azul.service.errors import ApiError, invalid
from azul.service.live.lobby import Lobby
from azul.v1 import bot_service_pb2 as pb
from azul.wire.moves import move_to_proto

_ANALYSIS_SECONDS = 0.5
_CANDIDATES = 3


async def list_bots(
    lobby: Lobby, request: pb.ListBotsRequest, caller: Caller
) -> pb.ListBotsResponse:
    config = lobby.config
    response = pb.ListBotsResponse(
        max_analysis_seconds=config.max_analysis_seconds if config.analysis else 0
    )
    for bot in sorted(await lobby.hosting.pool.bots(), key=lambda bot: bot.name):
        info = response.bots.add(name=bot.name, description=bot.description, analyzes=bot.analyzes)
        for option in bot.options:
            info.options.add(name=option.name, type=option.type, default_value=option.default)
    return response


async def analyze(lobby: Lobby, request: pb.AnalyzeRequest, caller: Caller) -> pb.AnalyzeResponse:
    if not lobby.config.analysis:
        raise ApiError("ANALYSIS_DISABLED", "the organizer has switched analysis off")
    for field in ("seconds", "nodes", "count"):
        if not getattr(request, field) >= 0:
            raise invalid(f"`{field}` must be 0 or more")
    game = fields.position(request.position)
    if game.phase is Phase.DEAL:
        raise ApiError("INVALID_POSITION", "no move is due: the position waits for a deal")
    spec = fields.installed_bot(request.bot) if request.bot else None
    cap = lobby.config.max_analysis_seconds
    # With `nodes` the answer must repeat, so the default time must not cut it short.
    seconds = min(request.seconds or (cap if request.nodes else _ANALYSIS_SECONDS), cap)
    count = min(request.count or _CANDIDATES, len(game.legal_moves()))
    try:
        with lobby.quotas.analyses.holding(caller.peer):
            async with lobby.hosting.lane(caller.peer):
                candidates = await lobby.hosting.pool.analyze(
                    spec, game, seconds=seconds, nodes=request.nodes or None, count=count
                )
    except SpecError as error:
        raise fields.bot_refusal(error) from None
    except SeatFailure as failure:
        raise ApiError("ANALYSIS_FAILED", f"the analyzing bot failed: {failure.detail}") from None
    response = pb.AnalyzeResponse()
    for candidate in candidates[:count]:
        response.candidates.add(
            move=move_to_proto(candidate.move),
            notation=str(candidate.move),
            value=candidate.value,
            line=map(move_to_proto, candidate.line or [candidate.move]),
            exact=candidate.exact,
        )
    return response
