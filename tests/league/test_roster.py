import asyncio
from dataclasses import replace

import pytest

from azul.league.accounts.registry import Accounts
from azul.league.accounts.roster import Person, read_roster
from azul.league.errors import LeagueError
from azul.league.folder import LeagueFolder
from azul.league.storage.opening import open_tables
from azul.v1 import roster_pb2 as pb

ADA = Person("Ada Lovelace", "ada@example.org", "007", "Engines")
NOA = Person("נועה לוי", "noa@example.org", "12")
CLEAN = (
    "Name,Email,ID,Team\nAda Lovelace,ada@example.org,007,Engines\nנועה לוי,noa@example.org,12,\n"
)


def roster(data, **choices):
    return read_roster(
        data.encode() if isinstance(data, str) else data, pb.RosterChoices(**choices)
    )


def people(data, **choices):
    return roster(data, **choices).settled_people()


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
    assert people(data) == [ADA, NOA]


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
    assert [person.name for person in people(text)] == names


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "names nobody"),
        (b"PK\x03\x04", "save it as CSV"),
        (b"Ada,Engines\nBob,Tiles\n", "needs a heading row"),
        (b"Name\nAda\nada\n", "rows 2 and 3 can't be told apart"),
        (b"Name,Team\nAda,\n,Tiles\n", "row 3 has no name .*--skip-row 3"),
        (b"Name\nA\x1b[2Jda\n", "row 2: .* control character"),
        (b"Name\n" + b"".join(b"%d\n" % n for n in range(10_001)), "at most 10,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_roster_that_cannot_be_read_is_refused_with_its_cause(data, cause):
    with pytest.raises(LeagueError, match=cause):
        people(data)


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1255", ["יוסי לוי", "נועה כהן", "דנה אברהם"]),
        ("cp1251", ["Иван Петров", "Анна Смирнова"]),
        ("cp1250", ["Łucja Wałęsa", "Paweł Dąbrowski"]),
        ("cp1252", ["José García", "Zoë Müller"]),
    ],
)
def test_names_are_read_in_the_code_page_that_excel_saved(encoding, names):
    rows = "".join(f"{name},s{n}@example.org\r\n" for n, name in enumerate(names))
    assert [p.name for p in people(f"Name,Email\r\n{rows}".encode(encoding))] == names


def test_the_organizer_can_name_the_encoding():
    assert people("Name\nדנה\n".encode("cp1255"), encoding="windows-1255") == [Person("דנה")]
    with pytest.raises(LeagueError, match="no encoding is named 'hebrew-ish'"):
        people(CLEAN, encoding="hebrew-ish")


def test_every_row_and_column_is_accounted_for():
    reading = roster(
        "Spring term\nName;Vorname;Matrikelnummer;Post;Quiz\nWeber;Dana;12;d@example.org;9\n\n"
        "Weber;Dana;12;d@example.org;8\nRoy;Mia;13;;\nTotal;;;;17\n",
        skip_rows=[6],
    ).reading
    roles = [pb.RosterRole.Name(column.role).rpartition("_")[2] for column in reading.columns]
    assert roles == ["NAME", "NAME", "ID", "EMAIL", "UNSPECIFIED"]
    assert [(p.row, p.name, p.student_id) for p in reading.people] == [(3, "Dana Weber", "12")]
    assert [(row.row, row.reason) for row in reading.skipped] == [
        (1, pb.SKIP_REASON_TITLE),
        (5, pb.SKIP_REASON_REPEAT),
        (6, pb.SKIP_REASON_CHOSEN),
        (7, pb.SKIP_REASON_NO_PERSON),
    ]


LABS = "Name,Group\n" + "".join(f"Student {n},{'AB'[n % 2]}\n" for n in range(60))


@pytest.mark.parametrize(
    ("text", "flag", "choices", "last"),
    [
        (LABS, "--team-column none", {"team_column": ""}, Person("Student 59")),
        (LABS, "--largest-team 30", {"largest_team": 30}, Person("Student 59", team="B")),
        ("Name,Group\nAda,Lab 1\nBo,Lab 1\n", "--team-column", {"team_column": ""}, Person("Bo")),
        ('Name,Groups\nAda,"Tue, Red"\n', "--team-column", {"team_column": ""}, Person("Ada")),
        ("Name,Team,Team\nAda,X,Y\n", "number", {"team_column": "3"}, Person("Ada", team="Y")),
        (
            "identifier,github_id,name\nBen Okafor,1,Ben O.\nMia Roy,,\n",
            "row 3 has no name .* --name-column",
            {"name_columns": ["identifier"]},
            Person("Mia Roy"),
        ),
        (
            "Sukunimi;Etunimi\nVirtanen;Aino\n",
            "--name-column",
            {"name_columns": ["etunimi", "sukunimi"]},
            Person("Aino Virtanen"),
        ),
        (
            "Nimi,Email\nAino,a@example.org\n",
            "--name-column",
            {"name_columns": ["1"]},
            Person("Aino", "a@example.org"),
        ),
        (
            "Ada,Engines\n",
            "--heading-row",
            {"heading_row": 0, "team_column": "2"},
            Person("Ada", team="Engines"),
        ),
        ("Name,Team\nAda,\nRoy, Mia,Red\n", "--skip-row 3", {"skip_rows": [3]}, Person("Ada")),
        ("Name,Email\nAda,ada at home\n", "--email-column", {"email_column": ""}, Person("Ada")),
        ("Name,ID\nAda,1.23E+08\n", "--id-column none", {"id_column": ""}, Person("Ada")),
        (
            "Name,ID\nAda,7\nExported on 3 May,\n",
            "--skip-row 3",
            {"skip_rows": [3]},
            Person("Ada", student_id="7"),
        ),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_an_ambiguous_roster_is_refused_with_the_flag_that_settles_it(text, flag, choices, last):
    with pytest.raises(LeagueError, match=f"nobody is invited.*{flag}"):
        people(text)
    assert people(text, **choices)[-1] == last


def test_a_quote_that_is_left_open_does_not_swallow_the_people_below():
    with pytest.raises(LeagueError, match="row 2 opens a quote"):
        people('Name,ID,Notes\nAda,1,"late\nBob,2,\n')
    assert len(people('Name,ID,Notes\nAda,1,"late,\nbut excused"\nBob,2,\n')) == 2


def test_a_gradebook_and_its_groups_give_the_same_ids():
    gradebook = 'Student,ID,SIS User ID,SIS Login ID\n"Levi, Dana",101,S1,dlevi\n'
    groups = 'name,canvas_user_id,user_id,login_id,group_name\n"Levi, Dana",101,S1,dlevi,Red\n'
    assert people(gradebook)[0].marks == people(groups)[0].marks == ["id s1"]


@pytest.fixture
def invite(tmp_path):
    folder = LeagueFolder(tmp_path)
    folder.create()

    async def store(people):
        async with open_tables(folder, None) as tables:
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


def test_an_entry_that_all_have_left_takes_back_its_own_people_and_no_strangers(invite):
    before = invite(ADA, NOA)
    invite(replace(ADA, team="Mistake"), replace(NOA, team="Mistake"))
    with pytest.raises(LeagueError, match="has the name of another entry"):
        invite(replace(NOA, team=ADA.team))
    assert invite(ADA, replace(NOA, team=NOA.name)) == before
