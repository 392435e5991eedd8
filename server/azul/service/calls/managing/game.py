"""`TakeBack`, `PauseMatch` and `ResumeMatch`."""

from azul.match import managing
from azul.service.access.keys import Caller
from azul.service.calls.managing.authority import Once, event_of, manager_of
from azul.service.errors import ApiError
from azul.service.live.draft import Draft
from azul.service.live.lobby import Lobby
from azul.v1 import manage_pb2 as pb


async def take_back(
    lobby: Lobby, request: pb.TakeBackRequest, caller: Caller
) -> pb.TakeBackResponse:
    live = await lobby.find(request.match_id, caller)
    manager_of(lobby, live, request.creator_token, caller)
    turn = request.turn if request.HasField("turn") else None

    def undo(draft: Draft) -> None:
        match = draft.match
        match.require_running()
        if turn not in (None, match.turn):
            raise ApiError("WRONG_TURN", f"it is turn {match.turn}, not turn {turn}")
        managing.take_back(match, request.moves)

    number = await lobby.change(live, Once(undo, request.request_id, "undo", request.moves, turn))
    return pb.TakeBackResponse(event=await event_of(live, number))


async def pause_match(
    lobby: Lobby, request: pb.PauseMatchRequest, caller: Caller
) -> pb.PauseMatchResponse:
    live = await lobby.find(request.match_id, caller)
    manager_of(lobby, live, request.creator_token, caller)
    opened, seconds = live.match.opened, live.seconds_used(lobby.clock.now())

    def pause(draft: Draft) -> None:
        managing.pause(draft.match, seconds if draft.match.opened == opened else 0.0)

    await lobby.change(live, Once(pause, request.request_id, "pause"))
    return pb.PauseMatchResponse()


async def resume_match(
    lobby: Lobby, request: pb.ResumeMatchRequest, caller: Caller
) -> pb.ResumeMatchResponse:
    live = await lobby.find(request.match_id, caller)
    manager_of(lobby, live, request.creator_token, caller)

    def resume(draft: Draft) -> None:
        managing.resume(draft.match)

    await lobby.change(live, Once(resume, request.request_id, "resume"))
    return pb.ResumeMatchResponse()
