"""The calls that make results, and those that correct them."""

import time

from azul.league.accounts.roster import folded
from azul.league.calls.messages import plain_name, short_text, terms_to_proto, timestamp
from azul.league.calls.visit import LeagueVisit
from azul.league.errors import refusal
from azul.league.ladder.games import BookedGame
from azul.league.ladder.orders import Order
from azul.league.league import League
from azul.league.results import final_folders
from azul.league.results.final import Final, plan_of
from azul.league.results.grades import Draft, Grading
from azul.league.submissions.versions import BotVersion
from azul.rules import new_secret
from azul.service.errors import invalid
from azul.v1 import league_pb2 as pb
from azul.v1 import league_results_pb2 as results

_GRADED_GAMES, _MOST_GRADED_GAMES = 20, 1000


async def start_grading(
    visit: LeagueVisit, request: pb.StartGradingRequest
) -> pb.StartGradingResponse:
    league, request_id = visit.league, short_text(request.request_id, "request_id", 128)
    name = plain_name(request.name) if request.name else ""
    async with league.deciding:
        if repeated := league.gradings.requested_as(request_id):
            return pb.StartGradingResponse(name=repeated.name)
        draft = await (_correction if request.corrects else _new_grading)(visit, name, request)
        if league.paused and request.unless_paused:
            raise refusal(
                "NOT_READY", "the league is paused, so no game is played: resume it first"
            )
        detail = draft.grading.name + f", in place of {request.corrects}" * bool(request.corrects)
        await league.gradings.start(draft, request_id, visit.did("started a grading", detail))
    return pb.StartGradingResponse(name=draft.grading.name)


async def _new_grading(visit: LeagueVisit, name: str, request: pb.StartGradingRequest) -> Draft:
    league = visit.league
    if request.entrants:
        raise invalid("`entrants` is for a grading that `corrects` another")
    if not 0 <= request.games <= _MOST_GRADED_GAMES:
        raise invalid(f"`games` is at most {_MOST_GRADED_GAMES:,}")
    if league.is_closed():
        league.require_checked()
    bosses = {_boss(league, text) for text in request.bosses or league.bosses.playing}
    in_order = sorted(bosses, key=lambda boss: boss.id)
    return await league.gradings.draft(name, in_order, request.games or _GRADED_GAMES)


def _boss(league: League, text: str) -> BotVersion:
    """By its name, or by its path as the settings give it."""
    playing, paths = league.bosses.playing, league.folder.bosses
    for name, version in playing.items():
        if folded(name) == folded(text) or paths.get(name) == league.folder.path / text:
            return version
    raise invalid(f"{text[:64]!r} is no boss here: choose from {', '.join(playing)}")


async def _correction(visit: LeagueVisit, name: str, request: pb.StartGradingRequest) -> Draft:
    league = visit.league
    if request.bosses or request.games or not request.entrants:
        raise invalid(
            "a correction names the entries to grade anew, and keeps the bosses and games"
        )
    old = league.gradings.named(request.corrects)
    entrants = {(await visit.entry(name)).id for name in request.entrants}
    league.require_checked(entrants)
    draft = await league.gradings.draft_regrading(name, old, entrants)
    _require_playable(league, draft.unplayed_versions)
    return draft


async def cancel_grading(
    visit: LeagueVisit, _: results.CancelGradingRequest
) -> results.CancelGradingResponse:
    gradings = visit.league.gradings
    async with visit.league.deciding, visit.league.games.storing:
        if grading := gradings.under_way:
            await gradings.cancel(grading, visit.did("gave up a grading", grading.name))
    return results.CancelGradingResponse()


async def list_gradings(
    visit: LeagueVisit, _: results.ListGradingsRequest
) -> results.ListGradingsResponse:
    async with visit.league.deciding:
        newest_first = reversed(visit.league.gradings.all)
        gradings = [await _grading_to_proto(visit.league, it) for it in newest_first]
    return results.ListGradingsResponse(gradings=gradings)


async def get_grades(visit: LeagueVisit, request: pb.GetGradesRequest) -> pb.GetGradesResponse:
    gradings = visit.league.gradings
    async with visit.league.deciding:  # or it could be given up between these steps
        if not (request.name or gradings.all):
            return pb.GetGradesResponse()
        grading = gradings.named(request.name) if request.name else gradings.all[-1]
        about = await _grading_to_proto(visit.league, grading)
        table = await gradings.to_csv(grading) if about.played == about.games else ""
    return pb.GetGradesResponse(games=about.games, played=about.played, csv=table, grading=about)


async def _grading_to_proto(league: League, grading: Grading) -> results.Grading:
    gradings = league.gradings
    played, games = gradings.progress(grading)
    replacement = gradings.replacement_of(grading)
    return results.Grading(
        name=grading.name,
        start_time=timestamp(grading.started),
        games=games,
        played=played,
        bosses=await gradings.boss_names(grading),
        terms=terms_to_proto(league, grading.terms),
        corrects=gradings.all[grading.corrects - 1].name if grading.corrects else "",
        replaced_by=replacement.name if replacement else "",
        changed=await gradings.changed_since(grading),
    )


async def rerun_game(
    visit: LeagueVisit, request: results.RerunGameRequest
) -> results.RerunGameResponse:
    league, game = visit.league, await visit.game(request.match_id)
    request_id = short_text(request.request_id, "request_id", 128)
    if game.terms is None:
        raise refusal("NOT_READY", "an earlier release played this game, and kept no seeds of it")
    match = await league.matches.read(game.match_id, [""] * len(game.seats))
    async with league.deciding:
        earlier = await league.orders.about(pb.GAME_KIND_RERUN, game.match_id)
        if not any(request_id == order.request_id != "" for order in earlier):
            table, entrant = [seat.version for seat in game.seats], game.seats[0].entrant
            _require_playable(league, set(table))
            asked = table, match.settings.secret, game.terms, entrant, game.match_id, request_id
            order = Order(pb.GAME_KIND_RERUN, *asked)
            await league.orders.add([order], visit.did("ran a game again", game.match_id))
    return results.RerunGameResponse()


async def void_game(
    visit: LeagueVisit, request: results.VoidGameRequest
) -> results.VoidGameResponse:
    league, reason = visit.league, short_text(request.reason, "reason", 500).strip()
    async with league.deciding:
        game = await visit.game(request.match_id)
        if not reason:
            raise invalid("`reason` must say why the game is void")
        # The game names its correction, so that a repeat of this call gets the same answer.
        request_id = f"void {game.first_game}"
        void = []
        if game.void_time is None:
            void = await league.games.voiding(game, reason, time.time())
            void.append(visit.did("voided a game", f"{game.match_id}: {reason}"))
        # A grading still counts a game that is void already, if its correction was given up.
        if game.kind == pb.GAME_KIND_GRADED and (draft := await _replay(league, game)):
            await league.gradings.start(draft, request_id, *void)
        elif void:
            await league.games.change(*void)
        correction = league.gradings.requested_as(request_id)
    return results.VoidGameResponse(grading=correction.name if correction else "")


async def _replay(league: League, game: BookedGame) -> Draft | None:
    if game.terms is None:
        raise refusal(
            "NOT_READY",
            "an earlier release played this game, and did not note its set: correct the grading"
            " for the whole entry",
        )
    draft = await league.gradings.draft_replay(game.first_game)
    _require_playable(league, draft.unplayed_versions if draft else set())
    return draft


def _require_playable(league: League, versions: set[int]) -> None:
    for version in map(league.versions.__getitem__, versions):
        entrant = league.accounts[version.entrant]
        if entrant.forgotten:
            raise refusal("NOT_READY", f"the source of {entrant.name} is erased")
        if league.bosses.has_changed(version):
            cause = f"an upgrade has changed the boss {entrant.name} since then"
            raise refusal("NOT_READY", f"{cause}, so the same games can't be played")


async def start_final(visit: LeagueVisit, request: pb.StartFinalRequest) -> pb.StartFinalResponse:
    league, request_id = visit.league, short_text(request.request_id, "request_id", 128)
    if request.best < 0 or request.games < 0:
        raise invalid("`best` and `games` can't be negative")
    async with league.deciding, league.writing_finals:
        last = league.finals.latest
        if last and request_id == last.request_id != "":
            return pb.StartFinalResponse()
        if last and not request.again:
            await _require_same_final(league, last, request)
            return pb.StartFinalResponse()
        field = [version.id for version in _finalists(league, request.best)]
        note = visit.did("started the final again" if last else "started the final")
        await league.finals.start(field, request.games, new_secret(), request_id, note)
        final_folders.make_way(league)
    return pb.StartFinalResponse()


async def _require_same_final(league: League, last: Final, request: pb.StartFinalRequest) -> None:
    size, field = len(last.versions), sum(not v.boss for v in league.ladder.field)
    games = plan_of(league.terms[last.terms], size, request.games or last.games).games
    why = await league.why_outdated(last)
    if not why and games == last.games and size in (min(request.best or size, field), request.best):
        return
    known = f"there is a final already, of {size} entrants and {last.games} games"
    known += f", but {why}" * bool(why)
    raise refusal("NOT_READY", f"{known}: give --again to replace it, or --show to see it")


def _finalists(league: League, best: int) -> list[BotVersion]:
    if not league.is_closed():
        raise refusal("NOT_READY", "submissions are open: close them, or wait for the deadline")
    for entrant in league.accounts.entries:
        if entrant.extension_runs and not entrant.disqualified:
            raise refusal("NOT_READY", f"the extension of {entrant.name} runs: wait, or end it")
    league.require_checked()
    field = [version for version in league.ladder.best_first() if not version.boss]
    is_settled = league.ladder.ratings.matchmaker.is_settled
    if 0 < best < len(field) and not all(is_settled(version.id) for version in field):
        cause = "some versions are still being placed, so the best are not known"
        raise refusal("NOT_READY", f"{cause}: try again once the ladder has played their games")
    return field[: best or None]
