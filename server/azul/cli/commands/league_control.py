"""The subcommands of `azul league` that steer a term."""

import tempfile
import zipfile
from pathlib import Path

import click

from azul.cli.commands.league_orders import Organizer, folder_argument, order, shown_time
from azul.cli.shared.options import json_option, notice, print_json
from azul.league.folder import LeagueFolder
from azul.league.settings import moment
from azul.text import legible
from azul.v1 import league_pb2 as pb
from azul.v1 import league_results_pb2 as results
from azul.v1 import league_staff_pb2 as staff


@order
@folder_argument
def pause(_: LeagueFolder, client: Organizer) -> None:
    """Start no more games. Versions are still taken and checked."""
    client.ask(pb.UpdateLeagueRequest(paused=True))


@order
@folder_argument
def resume(_: LeagueFolder, client: Organizer) -> None:
    """Go on with the games after a pause."""
    client.ask(pb.UpdateLeagueRequest(paused=False))


@order
@click.option("--undo", is_flag=True, help="Open them again.")
@folder_argument
def close(_: LeagueFolder, client: Organizer, undo: bool) -> None:
    """Close submissions now, ahead of any deadline."""
    client.ask(pb.UpdateLeagueRequest(closed=not undo))


@order
@folder_argument
@click.argument("entrant")
@click.option("--until", metavar="TIME", help="As in league.toml, such as 2030-06-03T18:00.")
@click.option("--undo", is_flag=True, help="Take the extension back.")
def extend(_: LeagueFolder, client: Organizer, entrant: str, until: str | None, undo: bool) -> None:
    """Keep submissions open for one entry, given by its name or by one of its members."""
    if bool(until) == undo:
        raise click.UsageError("Give --until or --undo.")
    request = staff.ExtendRequest(entrant=entrant)
    if until:
        try:
            request.until.FromDatetime(moment(until))
        except (ValueError, OverflowError) as error:
            raise click.BadParameter(str(error), param_hint="--until") from None
    name = client.ask(request).entrant
    click.echo(
        legible(
            f"{name} has " + (f"until {shown_time(request.until)}" if until else "no extension")
        )
    )


@order
@folder_argument
@click.argument("entrant")
@click.option("--reason", default="", help="For the entrant to read.")
@click.option("--undo", is_flag=True, help="Put the entrant back.")
def disqualify(_: LeagueFolder, client: Organizer, entrant: str, reason: str, undo: bool) -> None:
    """Take an entrant off the ladder."""
    client.ask(pb.DisqualifyRequest(entrant=entrant, reason=reason, undo=undo))


@order
@folder_argument
@click.argument("name")
@click.option("--from", "entrant", metavar="ENTRANT", help="The entry whose version is copied.")
@click.option(
    "--version", type=click.IntRange(1, 10**9), metavar="N", help="That version (the active one)."
)
@click.option("--remove", is_flag=True, help="Retire the boss.")
def boss(
    _: LeagueFolder,
    client: Organizer,
    name: str,
    entrant: str | None,
    version: int | None,
    remove: bool,
) -> None:
    """Make a boss of any version from the league. Its source stays hidden."""
    if bool(entrant) == remove:
        raise click.UsageError("Give --from or --remove.")
    client.ask(
        staff.SetBossRequest(name=name, entrant=entrant or "", version=version or 0, remove=remove)
    )


@order
@folder_argument
@click.argument("text", required=False)
@click.option("--remove", type=click.IntRange(1, 10**9), metavar="N", help="Take this one down.")
def announce(_: LeagueFolder, client: Organizer, text: str | None, remove: int | None) -> None:
    """Put an announcement on the front page. With no TEXT, list them."""
    if text or remove:
        client.ask(staff.AnnounceRequest(text=text or "", remove=remove or 0))
        return
    for it in client.ask(pb.GetLeagueRequest()).announcements:
        click.echo(legible(f"{it.id:3}  {shown_time(it.time)}  {it.text}"))


@order
@folder_argument
@json_option
def actions(_: LeagueFolder, client: Organizer, as_json: bool) -> None:
    """List what the staff have done, newest first."""
    request = staff.ListActionsRequest(page_size=1000)
    while True:
        page = client.ask(request)
        for it in page.actions:
            if as_json:
                about = {
                    key: getattr(it, key) for key in ("assistant", "action", "entrant", "detail")
                }
                print_json({"time": it.time.ToJsonString()} | about)
            else:
                what = ": ".join(filter(None, (it.action, it.entrant, it.detail)))
                click.echo(
                    legible(f"{shown_time(it.time)}  {it.assistant or 'the organizer'} {what}")
                )
        if not page.next_page_token:
            return
        request.page_token = page.next_page_token


@order
@folder_argument
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
def sources(_: LeagueFolder, client: Organizer, out: Path) -> None:
    """Write a folder for each entry, with its active version, as JPlag and MOSS read them."""
    from azul.league.copies import require_room

    require_room(out)
    with tempfile.TemporaryFile() as file:
        part = client.ask_at_length(results.GetSourcesRequest())
        while file.write(part.data) and file.tell() < part.size:
            part = client.ask(
                results.GetSourcesRequest(offset=file.tell(), archive_id=part.archive_id)
            )
        out.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(file) as archive:
            archive.extractall(out)
    notice(f"{len(list(out.iterdir()))} entries are in {out}")
