"""An organizer who changes their mind, in a league whose term is over."""

import asyncio

import pytest

from azul.league.folder import LeagueFolder
from azul.league.storage.database import read_fact, write_fact
from azul.league.storage.opening import open_tables
from azul.v1 import league_pb2 as pb
from tests.league.support import SAMPLE, League
from tests.service.support import refused


@pytest.fixture(scope="module")
def cup(tmp_path_factory, sandbox):
    with League(tmp_path_factory.mktemp("league") / "cup") as league:
        yield league.from_sample(SAMPLE.with_name("league-2")).start()


def graded_game(cup):
    return cup.organizer.games(entrant="Ada", kind=pb.GAME_KIND_GRADED)[0].match_id


def test_a_void_game_can_be_played_again_after_its_correction_was_given_up(cup):
    for _ in range(2):
        assert cup.organizer.VoidGame(match_id=graded_game(cup), reason="?").grading == "midterm-3"
        cup.organizer.CancelGrading()


def test_an_appeal_does_not_void_the_rerun_in_place_of_the_game(cup):
    said = cup.azul("appeal", graded_game(cup), "--rerun", "--void", "noise", status=2)[1]
    assert "Give --rerun or --void" in said


def test_forgetting_someone_with_a_short_id_leaves_other_numbers_alone(cup):
    cup.organizer.Invite(roster=b"Name,ID\nSecond Row,2")
    cup.organizer.ForgetMember(person="Second Row")
    assert cup.organizer.GetGrades(name="midterm-2").csv == cup.expected["gradings"]["midterm-2"]


def test_someone_who_was_removed_is_forgotten_from_the_entry_that_they_left_behind(cup):
    cup.organizer.Invite(roster=b"Name\nEve")
    [eve] = cup.organizer.Invite(roster=b"Name,Team\nEve,Cobalt").members
    cup.organizer.RemoveMember(member_id=eve.id)
    assert cup.organizer.ForgetMember(person="Eve").entrants == ["Eve"]
    with refused("NOT_IN_LEAGUE"):
        cup.organizer.GetEntrant(entrant="Eve")


@pytest.mark.slow
def test_a_league_that_was_closed_stays_closed_when_it_moves_to_postgresql(tmp_path, database_url):
    folder = LeagueFolder(tmp_path)
    folder.create()

    async def moved():
        async with open_tables(folder, None) as tables:
            await tables.write(write_fact("closed", "yes"))
        async with open_tables(folder, database_url) as tables:
            return await read_fact(tables, "closed")

    assert asyncio.run(moved()) == "yes"
