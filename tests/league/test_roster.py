import asyncio

import pytest

from azul.league.accounts.registry import Accounts
from azul.league.accounts.roster import Person, read_roster
from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.league.storage.opening import open_tables

ADA = Person("Ada Lovelace", "ada@example.org", "007", "Engines")
NOA = Person("נועה לוי", "noa@example.org", "12")
CLEAN = (
    "Name,Email,ID,Team\nAda Lovelace,ada@example.org,007,Engines\nנועה לוי,noa@example.org,12,\n"
)


@pytest.mark.parametrize(
    "data",
    [
        CLEAN.encode(),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        ("sep=;\n" + CLEAN.replace(",", ";")).encode(),
        ("Class list, spring\n\n" + CLEAN.replace("\n", "\n,,,\n")).encode(),
        CLEAN.replace(",", " , ").replace("Email", "E-MAIL ADDRESS").encode(),
        (CLEAN + CLEAN).encode(),
        (CLEAN.replace(",12,", ",12.0,") + "---,---\nTotal,,,\n").encode(),
        CLEAN.replace(",12,", ",12,N/A").encode(),
        CLEAN.replace(",12,", ",12,-").encode(),
        "Group,Surname,First name,ID number,Email address,Quiz 1\n"
        "Engines,Lovelace,Ada,007,ada@example.org,9\n,לוי,נועה,12,noa@example.org,8\n".encode(),
        "Student,ID,SIS User ID,Email,Team\n    Points Possible,,,,\n"
        "Ada Lovelace,1,007,ada@example.org,Engines\nנועה לוי,2,12,noa@example.org,\n"
        '"Student, Test",3,,,\n'.encode(),
    ],
    ids=[
        "clean",
        "excel",
        "tabs",
        "semicolons",
        "title",
        "spaces",
        "twice",
        "total",
        "no team",
        "a dash",
        "moodle",
        "canvas",
    ],
)
def test_a_roster_reads_the_same_however_it_was_saved(data):
    assert read_roster(data) == [ADA, NOA]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Ada\nBob\n", ["Ada", "Bob"]),
        ("Name\nLovelace, Ada\n", ["Lovelace, Ada"]),
        ("ada@example.org,Ada\n", ["Ada"]),
        ("ada@example.org\nbob@example.org\n", ["ada", "bob"]),
        ("Email\nada@example.org\n", ["ada"]),
    ],
)
def test_a_bare_list_is_a_roster(text, names):
    assert [person.name for person in read_roster(text.encode())] == names


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "names nobody"),
        (b"PK\x03\x04", "save it as CSV"),
        (b"Ada,Engines\nBob,Tiles\n", "needs a heading row"),
        (b"Name\nAda\nada\n", "rows 2 and 3 can't be told apart"),
        (b"Name,Team\nAda,\n,Tiles\n", "row 3: a name cannot be empty"),
        (b"Name\nA\x1b[2Jda\n", "row 2: .* control character"),
        (b"Name\n" + b"".join(b"%d\n" % n for n in range(10_001)), "at most 10,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_roster_that_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(LeagueError, match=cause):
        read_roster(data)


@pytest.fixture
def invite(tmp_path):
    folder = LeagueFolder(tmp_path)
    folder.create()

    async def store(people):
        async with open_tables(folder, None, "a test") as tables:
            members = await Accounts(tables, folder).invite(people)
        return [(member.entrant.name, member.token) for member in members]

    return lambda *people: asyncio.run(store(people))


def test_nobody_gets_the_link_of_another_who_had_the_same_id(invite):
    [ada] = invite(ADA)
    for late in (Person("Bob", "", "7"), Person("Ada Other", "other@example.org", "7")):
        with pytest.raises(LeagueError, match="with which Ada Lovelace was invited"):
            invite(late)
    assert invite(Person("Lovelace, Ada", "new@example.org", "7")) == [ada]


def test_a_namesake_with_another_id_is_new_only_beside_the_first(invite):
    first, second = Person("Ada", student_id="7"), Person("Ada", student_id="alovelace")
    [ada] = invite(first)
    with pytest.raises(LeagueError, match="invited before with the id 7"):
        invite(second)
    added, known = invite(second, first)
    assert (added[0], known) == ("Ada (2)", ada)


def test_inviting_again_keeps_each_token_and_follows_a_change_of_team(invite):
    (_, ada), (_, noa) = invite(ADA, NOA)
    married = Person("Ada King", "ADA@example.org", "7", "Engines")
    joined = Person(NOA.name, NOA.email, team="engines")
    namesake, boss = Person(NOA.name, "other@example.org"), Person("Greedy")
    again = invite(married, joined, namesake, boss)
    assert again[:2] == [("Engines", ada), ("Engines", noa)]
    assert [name for name, _ in again[2:]] == [f"{NOA.name} (2)", "Greedy (2)"]
