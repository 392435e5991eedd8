"""`azul demo`: two bots play over gRPC, on a server inside this process."""

import asyncio
import math
import sys
from contextlib import redirect_stdout
from dataclasses import replace
from typing import TYPE_CHECKING

import click

from azul.cli.shared.entrants import ENTRANT, no_sandbox_option, prepare
from azul.cli.shared.options import (
    json_option,
    notice_if_interpreted,
    print_json,
    rules_option,
    seed_option,
    user_errors,
)
from azul.players.entrants.entrant import Entrant, with_distinct_names
from azul.rules import Game, Rules
from azul.text import legible

if TYPE_CHECKING:
    from rich.console import Console

    from azul.match import Result
    from azul.players.seats.guest import Guest
    from azul_client import AsyncClient, AsyncSeat

_RECENT_LINES = 8
_SCORING_PAUSES = 5  # a round's scoring is shown this many times as long as a move


def _champion() -> Entrant:
    return replace(Entrant.parse("champion:seconds=0.1"), name="champion")


@click.command("demo", epilog="Example: azul demo greedy random --rules house --delay 0.1")
@click.argument("first", type=ENTRANT, default=_champion)
@click.argument("second", type=ENTRANT, default="greedy")
@click.option(
    "--delay", type=click.FloatRange(0, 60), default=0.4, metavar="S", help="Seconds a move (0.4)."
)
@rules_option
@seed_option
@no_sandbox_option
@json_option
def command(
    first: Entrant, second: Entrant, delay: float, rules: Rules, seed: int | None, as_json: bool
) -> None:
    """Start a server, seat two bots at it over gRPC, and watch them play.

    By default champion plays greedy. With no terminal there is no delay, and the boards are shown
    once a round.
    """
    from azul.cli.rendering.board import plain_console, summarize
    from azul.players.loader import seat_for
    from azul.players.seats.guest import Guest
    from azul.service.runtime.server import ServingError
    from azul_client import AzulError

    if math.isnan(delay):  # which FloatRange lets through
        raise click.UsageError("--delay must be a number from 0 to 60.")
    entrants = with_distinct_names([first, second])
    prepare(entrants, None)
    notice_if_interpreted()
    console = plain_console(quiet=as_json)
    with user_errors(ServingError, AzulError), redirect_stdout(sys.stderr):  # for a bot's prints
        guests = {entrant.name: Guest(seat_for(entrant)) for entrant in entrants}
        game, result = asyncio.run(_play(guests, rules, seed, console, delay))
    if as_json:
        print_json({"players": list(guests), "scores": result.scores, "winners": result.winners})
    console.print(summarize(game, list(guests), result), style="bold", soft_wrap=True)


async def _play(
    guests: dict[str, "Guest"],
    rules: Rules,
    seed: int | None,
    console: "Console",
    delay: float,
) -> tuple[Game, "Result"]:
    from azul.service.runtime.server import Config, Server
    from azul_client import AsyncClient

    async with (
        Server(Config(port=0)) as server,
        AsyncClient(server.grpc_address, api_key="") as client,
    ):
        match = await client.create_match(len(guests), rules=rules, seed=seed)
        click.echo(f"A server runs at {client.address}, with match {match.id}.", err=True)
        seats = {name: await client.join(match.id, name) for name in guests}
        try:
            async with asyncio.TaskGroup() as tasks:
                for name, guest in guests.items():
                    tasks.create_task(_sit(name, guest, seats[name]))
                watching = tasks.create_task(_watch(client, match.id, list(guests), console, delay))
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        return watching.result()


async def _sit(name: str, guest: "Guest", seat: "AsyncSeat") -> None:
    try:
        # In a thread, so that the server and the screen go on while a bot thinks.
        result = await seat.play(
            lambda turn: asyncio.to_thread(guest.choose, turn), on_start=guest.start
        )
        guest.finish(result)
    except Exception as error:
        raise click.ClickException(legible(f"{name}: {type(error).__name__}: {error}")) from None


async def _watch(
    client: "AsyncClient", match_id: str, names: list[str], console: "Console", delay: float
) -> tuple[Game, "Result"]:
    from rich.console import Group
    from rich.live import Live
    from rich.text import Text

    from azul.cli.rendering.board import narrate, render
    from azul.wire.results import result_from_proto

    animated = console.is_terminal and not console.is_dumb_terminal and not console.quiet
    game, recent = Game(), list[str]()
    screen = Live(console=console, auto_refresh=False, redirect_stdout=False)
    try:
        if animated:
            screen.start()
        async for frame in client.watch(match_id):
            event, kind = frame.event, frame.event.WhichOneof("kind")
            told = narrate(game.preview(event.moved.notation), names) if kind == "moved" else []
            game = Game.from_position(frame.state.position)
            if not animated:
                for line in told:
                    console.print(line, soft_wrap=True)
                if kind in ("dealt", "ended"):
                    console.print("", render(game, names))
            elif kind in ("moved", "dealt"):
                recent = (recent + told)[-_RECENT_LINES:]
                story = Text("\n".join(recent), no_wrap=True, overflow="ellipsis")
                screen.update(Group(render(game, names), story), refresh=True)
                await asyncio.sleep(delay * (_SCORING_PAUSES if len(told) > 1 else 1))
    finally:
        screen.stop()
    return game, result_from_proto(event.ended.result)
