"""The subcommands of `azul league` that are about people and their links."""

import asyncio
import sys
from collections import Counter
from typing import IO, TYPE_CHECKING

import click

from azul.cli.commands.league_orders import (
    COMMANDS,
    Organizer,
    as_organizer,
    database_of,
    database_option,
    folder_argument,
    order,
    server_option,
    tls_ca_option,
)
from azul.cli.shared.options import json_option, notice, print_json, user_errors
from azul.cli.shared.roster import roster_options, understood_people
from azul.league.errors import LeagueError
from azul.league.folder import SETTINGS, LeagueFolder
from azul.text import legible
from azul.v1 import league_pb2 as pb
from azul.v1 import league_staff_pb2 as staff
from azul.v1.roster_pb2 import RosterChoices

if TYPE_CHECKING:
    from azul.league.accounts.people import Membership


@click.command()
@folder_argument
@click.argument("roster", metavar="ROSTER.csv", type=click.File("rb"))
@roster_options
@database_option
@click.option("--dry-run", is_flag=True, help="Only show what was understood.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV, for a mail merge.")
@json_option
def invite(
    folder: LeagueFolder,
    roster: IO[bytes],
    choices: RosterChoices,
    database: str | None,
    dry_run: bool,
    as_csv: bool,
    as_json: bool,
) -> None:
    """Add the people of a roster, and print a personal link for each.

    The roster is a CSV file as a gradebook exports it. People with the same Team share one entry.
    Run it again with a longer roster: those who were invited before keep their links.
    """
    from azul.league.accounts.registry import Accounts, links_csv
    from azul.league.storage.opening import open_tables
    from azul.store import StoreError

    async def store() -> list["Membership"]:
        async with open_tables(folder, database_of(folder, database)) as tables:
            return await Accounts(tables, folder).invite(people, preview=dry_run)

    with user_errors(LeagueError, StoreError):
        people = understood_people(roster, choices)
        members = asyncio.run(store())
    if dry_run:
        return notice("nobody is invited, since this is a dry run")
    if as_csv:
        sys.stdout.buffer.write(links_csv(folder, members).encode())
    else:
        _show_links(folder, members, as_json)
    if not folder.settings.url:
        notice(f"if entrants reach the league by another address, set url in {SETTINGS} first")


def _show_links(folder: LeagueFolder, members: list["Membership"], as_json: bool) -> None:
    width = max(len(member.person.name) for member in members)
    names = Counter(member.person.name for member in members)
    for member in members:
        person, name, token = member.person, member.entrant.name, member.token or None
        link = folder.link(token) if token else None
        if as_json:
            about = {"member": person.name, "email": person.email, "id": person.student_id}
            print_json({"name": name, "token": token, "link": link} | about)
        else:
            team = f"  {name}" if name != person.name else ""
            which = f"  {person.email or person.student_id}" if names[person.name] > 1 else ""
            click.echo(legible(f"{person.name:{width}}  {link or 'revoked'}{team}{which}"))


@click.command()
@folder_argument
@click.option("--renew", is_flag=True, help="Make a new one. The old one stops working.")
@server_option
@tls_ca_option
@database_option
@json_option
def link(folder: LeagueFolder, renew: bool, as_json: bool, **where: str | None) -> None:
    """Print the organizer's link."""
    if renew:
        as_organizer(folder, lambda it: it.ask(staff.ReplaceOrganizerTokenRequest()), **where)
    with user_errors(LeagueError):
        token = folder.organizer_token
    if as_json:
        print_json({"token": token, "link": folder.link(token)})
    else:
        click.echo(folder.link(token))


COMMANDS += [invite, link]


@order
@folder_argument
def links(_: LeagueFolder, client: Organizer) -> None:
    """Print everyone's links as CSV, for a mail merge."""
    sys.stdout.buffer.write(client.ask(staff.GetLinksRequest()).csv.encode())


@order
@folder_argument
@click.argument("person")
@click.option("--revoke", is_flag=True, help="Give the person no new link.")
def renew(folder: LeagueFolder, client: Organizer, person: str, revoke: bool) -> None:
    """Give a person, by name, email or id, a new link. The old one stops working."""
    reply = client.ask(pb.ReplaceTokenRequest(member_id=_member_id(client, person), revoke=revoke))
    if not revoke:
        click.echo(folder.link(reply.member.token))


@order
@folder_argument
@click.argument("person")
@click.argument("name")
def rename(_: LeagueFolder, client: Organizer, person: str, name: str) -> None:
    """Correct a person's name, and that of an entry which is named after them."""
    client.ask(staff.RenameMemberRequest(member_id=_member_id(client, person), name=name))


@order
@folder_argument
@click.argument("person")
def remove(_: LeagueFolder, client: Organizer, person: str) -> None:
    """Remove a person who was invited by mistake."""
    client.ask(staff.RemoveMemberRequest(member_id=_member_id(client, person)))


@order
@folder_argument
@click.argument("person")
@click.option("--yes", is_flag=True, help="Don't ask first.")
def forget(_: LeagueFolder, client: Organizer, person: str, yes: bool) -> None:
    """Erase a person, by name, email or id, from every file of the league.

    The source and logs of an entry that was theirs alone go too. Rivals keep their games.
    """
    found = client.ask(staff.ForgetMemberRequest(person=person, preview=True))
    if not yes:
        who = f"{found.name} <{found.email}>" if found.email else found.name
        what = f", with the source and logs of {', '.join(found.entrants)}" * bool(found.entrants)
        click.confirm(legible(f"Erase {who} for good{what}?"), err=True, abort=True)
    client.ask_at_length(staff.ForgetMemberRequest(person=found.member_id))


@order
@folder_argument
@click.argument("name", required=False)
@click.option("--renew", is_flag=True, help="Give them a new link.")
@click.option("--remove", is_flag=True, help="Take their link away.")
def assistant(
    folder: LeagueFolder, client: Organizer, name: str | None, renew: bool, remove: bool
) -> None:
    """Print an assistant's link, and add them if they are new. With no NAME, list them all.

    An assistant can read everything and grade, but can't change the league or its people.
    """
    if name is None and not (renew or remove):
        for known in client.ask(pb.GetOverviewRequest()).assistants:
            click.echo(legible(f"{known.name}  {folder.link(known.token)}"))
        return
    reply = client.ask(staff.SetAssistantRequest(name=name or "", renew=renew, remove=remove))
    if not remove:
        click.echo(folder.link(reply.assistant.token))


def _member_id(client: Organizer, wanted: str) -> str:
    from azul.league.accounts.people import answers_to
    from azul.league.accounts.roster import Person

    members = [m for entry in client.ask(pb.GetOverviewRequest()).entries for m in entry.members]
    found = [m for m in members if answers_to(wanted, Person(m.name, m.email, m.student_id))]
    if len(found) != 1:
        raise LeagueError(f"{len(found)} people have the name, email or id {wanted}")
    return str(found[0].id)
