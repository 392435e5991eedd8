"""The handler of each call, by its method's name."""

from collections.abc import Callable
from typing import Any

from azul.service.calls import (
    bots,
    creation,
    feed,
    listing,
    moving,
    offers,
    play,
    puzzles,
    reads,
    records,
    render,
    watching,
)
from azul.service.calls.managing import erasure, game, players, rematch, seats

# By its method's shape, a handler is `async (lobby, request, caller)`, an async generator of the
# same, or `async (lobby, read, write, caller)`. A reply is a message, or the bytes of one.
HANDLERS: dict[str, Callable[..., Any]] = {
    "CreateMatch": creation.create_match,
    "GetMatch": reads.get_match,
    "ListMatches": listing.list_matches,
    "WatchFeed": feed.watch_feed,
    "PollFeed": feed.poll_feed,
    "JoinMatch": seats.join_match,
    "SubmitMove": moving.submit_move,
    "PreviewMove": reads.preview_move,
    "Resign": offers.resign,
    "Offer": offers.offer,
    "AbortMatch": game.abort_match,
    "DeleteMatch": game.delete_match,
    "EndMatch": game.end_match,
    "AddTime": game.add_time,
    "CreateWatchToken": game.create_watch_token,
    "WatchMatch": watching.watch_match,
    "PollEvents": watching.poll_events,
    "Play": play.play,
    "PlayMany": play.play_many,
    "GetRecord": reads.get_record,
    "Replay": watching.replay,
    "TakeBack": game.take_back,
    "ReassignSeat": seats.reassign_seat,
    "LeaveMatch": seats.leave_match,
    "PauseMatch": game.pause_match,
    "ResumeMatch": game.resume_match,
    "Rematch": rematch.rematch,
    "ErasePlayer": erasure.erase_player,
    "RevokePlayer": players.revoke_player,
    "Evaluate": reads.evaluate,
    "Render": render.render,
    "ReadRecords": records.read_file,
    "GetPuzzle": puzzles.get_puzzle,
    "ListBots": bots.list_bots,
    "Analyze": bots.analyze,
    "ReviewMove": bots.review_move,
}
# The calls for which a token can stand in for the API key. Each of them must begin with
# `seat_in`, `view_of` or `find_by_token` of `authority`, which check it.
SEAT_CALLS = {
    "GetMatch",
    "SubmitMove",
    "PreviewMove",
    "Resign",
    "WatchMatch",
    "PollEvents",
    "Play",
    "PlayMany",
    "GetRecord",
    "Replay",
    "LeaveMatch",
    "Rematch",
    "Offer",
    "Analyze",
}
