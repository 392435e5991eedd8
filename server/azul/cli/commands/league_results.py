"""The subcommands of `azul league` that make results, and those that correct them."""

import secrets
import sys
import time
from collections.abc import Callable
from typing import Any

import click

from azul.cli.commands.league_orders import Organizer, folder_argument, order, shown_time
from azul.cli.shared.league_client import POLL_SECONDS
from azul.cli.shared.options import json_option, notice, print_json
from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.text import legible
from azul.v1 import league_pb2 as pb
from azul.v1 import league_results_pb2 as results
from azul_client import AzulError

_ASK_WHY_SECONDS = 5


@order
@folder_argument
@click.option("--name", metavar="NAME", help="What to call this grading, such as midterm.")
@click.option("--boss", "bosses", multiple=True, metavar="NAME", help="A boss to play (all).")
@click.option("--games", type=click.IntRange(1, 1000), metavar="N", help="Against each boss (20).")
@click.option("--correct", metavar="NAME", help="Replace this grading, on the same deals.")
@click.option(
    "--entrant",
    "entrants",
    multiple=True,
    metavar="NAME",
    help="With --correct, an entry to grade anew.",
)
@click.option("--show", metavar="NAME", help="Start nothing, and print this grading's CSV again.")
@click.option("--last", is_flag=True, help="Likewise, the latest grading's.")
@click.option("--list", "as_list", is_flag=True, help="List the gradings.")
@click.option("--cancel", is_flag=True, help="Give up the grading that is under way.")
def grades(
    _: LeagueFolder,
    client: Organizer,
    correct: str | None,
    show: str | None,
    last: bool,
    as_list: bool,
    cancel: bool,
    **asked: Any,
) -> None:
    """Let every entrant play bosses on the same secret deals, and print the results as CSV.

    A grading never changes. To grade an entry that had an extension, correct it: that makes a new
    grading, in which the others keep their results.
    """
    starts = bool(correct) or any(asked.values())
    if starts + bool(show) + last + as_list + cancel > 1:
        raise click.UsageError("--show, --last, --list and --cancel each stand alone.")
    if cancel:
        client.ask(results.CancelGradingRequest())
    elif as_list:
        for grading in client.ask(results.ListGradingsRequest()).gradings:
            click.echo(legible(_about(grading)))
    elif show or last:
        _print_grades(client, show or "")
    else:
        client.require_playing()
        request = pb.StartGradingRequest(
            corrects=correct or "", unless_paused=True, request_id=secrets.token_hex(16), **asked
        )
        try:
            name = client.ask_at_length(request).name
        except AzulError as error:
            if error.reason == "NAME_TAKEN":
                raise LeagueError(f"{error.message}: give --show to print it") from None
            raise
        _print_grades(client, name)


def _print_grades(client: Organizer, name: str) -> None:
    name = client.ask(pb.GetGradesRequest(name=name)).grading.name
    if not name:
        raise LeagueError("there has been no grading yet")
    result = _follow(client, pb.GetGradesRequest(name=name), lambda reply: reply.csv)
    notice(_about(result.grading))
    sys.stdout.buffer.write(result.csv.encode())


def _about(grading: results.Grading) -> str:
    facts = [f"{grading.name}, of {shown_time(grading.start_time)}"]
    facts += [f"{grading.played} of {grading.games} games played"] * (
        grading.played < grading.games
    )
    facts += [f"corrects {grading.corrects}"] * bool(grading.corrects)
    facts += [f"replaced by {grading.replaced_by}"] * bool(grading.replaced_by)
    facts += [f"changed since: {', '.join(grading.changed)}"] * bool(grading.changed)
    return "; ".join(facts)


@order
@folder_argument
@click.option("--best", type=click.IntRange(2, 1000), metavar="N", help="Only the top N entrants.")
@click.option("--games", type=click.IntRange(1, 10**8), metavar="N", help="The total (100 each).")
@click.option("--again", is_flag=True, help="Play a new final, which replaces the last.")
@click.option(
    "--show",
    type=click.IntRange(0, 10**6),
    is_flag=False,
    flag_value=0,
    metavar="[N]",
    help="Start nothing, and print the latest final, or the Nth.",
)
@json_option
def final(
    folder: LeagueFolder, client: Organizer, show: int | None, as_json: bool, **asked: Any
) -> None:
    """Play the final, once submissions are closed, and print its standings.

    The final is a round robin of the active versions, and is written to DIR/final. The server plays
    on if this command is interrupted, and the same command follows it again.
    """
    if show is None:
        if asked["again"] or not client.ask(pb.GetFinalRequest()).number:
            client.require_playing()
        client.ask_at_length(pb.StartFinalRequest(request_id=secrets.token_hex(16), **asked))
    elif any(asked.values()):
        raise click.UsageError("--show starts nothing, so it takes no --best, --games or --again.")
    result = client.ask(pb.GetFinalRequest(number=show or 0))
    if not result.number:
        raise LeagueError("there has been no final yet")
    notice(f"the hash of the deals' secret, to announce: {result.secret_hash}")
    result = _follow(client, pb.GetFinalRequest(number=result.number), lambda reply: reply.rows)
    for row in result.rows:
        if as_json:
            keys = "rank", "name", "version", "rating", "margin", "games", "disqualified"
            print_json({key: getattr(row, key) for key in keys})
        else:
            name = row.name + " (disqualified)" * row.disqualified
            click.echo(legible(f"{row.rank:4}  {row.rating:6.0f} ± {row.margin:<4.0f} {name}"))
    notice(f"final {result.number}, of {shown_time(result.end_time)}")
    if result.number < result.latest:
        notice(f"it is replaced by final {result.latest}")
    elif result.outdated:
        notice("an entrant is disqualified or a game is void since: --again plays a new final")
    else:
        notice(f"for a copy to hand out, run: azul tournament {folder.final} --publish OUT")


@order
@folder_argument
@click.argument("match_id", metavar="GAME")
@click.option("--rerun", is_flag=True, help="Play it again, with the same deals, seeds and clock.")
@click.option("--void", "reason", metavar="REASON", help="Strike it out, with the rest of its set.")
def appeal(
    _: LeagueFolder, client: Organizer, match_id: str, rerun: bool, reason: str | None
) -> None:
    """Show the evidence of a game: its versions, its clock, its times and its failures.

    GAME is its id, which ends the address of its page.
    """
    if rerun and reason is not None:
        raise click.UsageError("Give --rerun or --void.")
    if rerun:
        client.require_playing()
        client.ask(results.RerunGameRequest(match_id=match_id, request_id=secrets.token_hex(16)))
        request = pb.GetGameRequest(match_id=match_id, record_only=True)
        played = _follow(client, request, lambda reply: not reply.reruns_waiting)
        match_id = played.reruns[0].match_id
    if reason is not None:
        voiding = results.VoidGameRequest(match_id=match_id, reason=reason)
        if grading := client.ask_at_length(voiding).grading:
            notice(f"its set is played again, in the grading {grading}")
    game = client.ask(pb.GetGameRequest(match_id=match_id))
    logs = client.ask(pb.GetGameLogRequest(match_id=match_id)).logs
    click.echo("\n".join(map(legible, _evidence(game, logs))))


def _evidence(reply: pb.GetGameResponse, logs: list[pb.SeatLog]) -> list[str]:
    game, clock = reply.game, reply.terms.clock
    kind = pb.GameKind.Name(game.kind).removeprefix("GAME_KIND_").lower()
    lines = [f"game {game.match_id} ({kind}), of {shown_time(game.time)}"]
    limits = {"a move": clock.move_seconds, "in reserve": clock.reserve_seconds}
    limits |= {"added a move": clock.increment_seconds, "to start": reply.terms.startup_seconds}
    allowed = ", ".join(f"{seconds:g} s {what}" for what, seconds in limits.items() if seconds)
    lines.append(f"clock: {allowed or 'not kept'}")
    lines += [f"void: {game.voided_for}"] * bool(game.voided_for)
    moves = [frame.event.moved for frame in reply.replay.frames if frame.event.HasField("moved")]
    for seat, log in zip(game.seats, logs, strict=True):
        result = pb.GameResult.Name(seat.result).removeprefix("GAME_RESULT_").lower()
        lines.append(f"{seat.name}, version {seat.version}: {result}, {seat.score} points")
        times = " ".join(f"{move.seconds:.3f}" for move in moves if move.seat == log.seat)
        lines += [f"  seconds for each move: {times}"] * bool(times and allowed)
        for failure in (*log.warnings, *[log.forfeit] * log.HasField("forfeit")):
            what = "warning" if failure in log.warnings else "forfeit"
            lines.append(f"  {what} at {failure.during}: {failure.problem}")
            lines += [f"  repeat it: {failure.command}"] * bool(failure.command)
    return lines + [f"run again as {it.match_id}" for it in reply.reruns]


def _follow(client: Organizer, request: Any, is_over: Callable[[Any], object]) -> Any:
    """Waits for some games, says why if they are held up, and returns the last reply."""
    reply, told, ask_why_at = client.ask(request), "", 0.0
    length, hidden = getattr(reply, "games", 1), not sys.stderr.isatty() or bool(is_over(reply))
    with click.progressbar(length=length, show_pos=True, file=sys.stderr, hidden=hidden) as bar:
        while not is_over(reply):
            client.require_playing()
            bar.update(getattr(reply, "played", 0) - bar.pos)
            if time.monotonic() > ask_why_at:
                ask_why_at = time.monotonic() + _ASK_WHY_SECONDS
                if (why := _hold_up(client)) not in ("", told):
                    notice(told := why)
            time.sleep(POLL_SECONDS)
            reply = client.ask(request)
    return reply


def _hold_up(client: Organizer) -> str:
    if client.ask(pb.GetLeagueRequest()).paused:
        return "the league is paused, so the games wait for `azul league resume`"
    fault = client.ask(pb.GetOverviewRequest()).fault
    return f"the server has had trouble, and games that met it wait: {fault}" if fault else ""
