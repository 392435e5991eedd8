"""Reads a roster as a gradebook or a spreadsheet exports it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from azul.league.errors import LeagueError
from azul.text import check_name, decode_text

MAX_BYTES = 4 * 2**20
MAX_PEOPLE = 10_000
_MAX_CELL = 256
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20

# What each column may be called, the preferred heading first, without case, spaces or marks.
_HEADINGS = {
    "name": "name fullname studentname student displayname participant entrant שם שםמלא",
    "first": "firstname givenname first forename שםפרטי",
    "last": "lastname surname familyname last שםמשפחה",
    "email": "email emailaddress studentemail mail דואל כתובתדואל אימייל",
    "id": "sisuserid studentid idnumber studentnumber orgdefinedid sid id מספרזיהוי תז",
    "login": "username sisloginid loginid login",
    "team": "team teamname groupname group צוות קבוצה",
}
_NAMING = {"name", "first", "last", "email", "login", "team"}
# Gradebooks add such rows, and so do those who keep one in a spreadsheet.
_NOT_PEOPLE = {"points possible", "student, test", "test student", "average", "total"}
_NO_TEAM = {"n/a", "na", "none", "no team", "no group", "null", "tbd", "?", "–", "—", "אין", "ללא"}
_RULE = re.compile(r"[-=_*`~+: ]*")  # an empty row, or a line drawn across a table
_EMAIL = re.compile(r"[^@\s,;|]+@[^@\s,;|]+\.[^@\s,;|]+")


@dataclass(frozen=True)
class Person:
    """`team` is empty for someone who enters alone."""

    name: str
    email: str = ""
    student_id: str = ""
    team: str = ""

    @property
    def marks(self) -> list[str]:
        """What tells this person from a namesake. Spreadsheets drop an id's leading zeros."""
        student_id = self.student_id.lstrip("0")
        marks = {"email": self.email, "id": student_id}
        return [f"{kind} {folded(mark)}" for kind, mark in marks.items() if mark]


def folded(name: str) -> str:
    """Two names are the same if they differ only in case, spacing or invisible characters."""
    seen = (c for c in unicodedata.normalize("NFKC", name) if unicodedata.category(c) != "Cf")
    return " ".join("".join(seen).casefold().split())


def read_roster(data: bytes) -> list[Person]:
    """The people, each once. Raises `LeagueError`, which names the row."""
    if len(data) > MAX_BYTES:
        raise LeagueError(f"a roster has at most {MAX_BYTES // 2**20} MB")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise LeagueError("this is a spreadsheet's own format: save it as CSV")
    try:
        rows, start, columns = _table(decode_text(data))
    except (UnicodeError, csv.Error) as error:
        raise LeagueError(str(error)) from None

    people: list[Person] = []
    seen: dict[str, tuple[int, Person]] = {}
    for number, row in enumerate(rows[start:], start + 1):
        if start and row == rows[start - 1]:
            continue  # the heading again, as at the top of each printed page
        person = _person(row, columns, number)
        if person is None:
            continue
        marks = person.marks or [f"name {folded(person.name)}"]
        if earlier := next((seen[mark] for mark in marks if mark in seen), None):
            if earlier[1] == person and person.marks:
                continue  # gradebooks list a person once for each section
            raise LeagueError(
                f"rows {earlier[0]} and {number} can't be told apart ({person.name}):"
                " give each person one row, with an email or id of their own"
            )
        seen |= dict.fromkeys(marks, (number, person))
        people.append(person)
        if len(people) > MAX_PEOPLE:
            raise LeagueError(f"a roster has at most {MAX_PEOPLE:,} people")
    if not people:
        raise LeagueError("the roster names nobody")
    return people


def _table(text: str) -> tuple[list[list[str]], int, dict[str, int]]:
    """The rows, the index of the first one below the heading, and the place of each column."""
    readings = [_split(text, separator) for separator in _SEPARATORS]
    headed = [
        (rows, index + 1, columns)
        for rows in readings
        for index, row in enumerate(rows[:_TITLE_ROWS])
        if _NAMING & (columns := _columns(row)).keys()
    ]
    if headed:
        rows, start, columns = max(headed, key=lambda table: len(table[2]))
        if len(rows[start - 1]) == 1:
            rows = _one_column(text)
        return rows, start, columns

    # With no heading, take only what can't be misread: names, addresses, or both.
    for rows in readings:
        filled = [row for row in rows if any(row)]
        if all(len(row) == 1 and _EMAIL.fullmatch(row[0]) for row in filled):
            return rows, 0, {"email": 0}
        for email in (0, 1):
            if all(len(row) == 2 and _EMAIL.fullmatch(row[email]) for row in filled):
                return rows, 0, {"email": email, "name": 1 - email}
    if not any(separator in text for separator in _SEPARATORS):
        return readings[0], 0, {"name": 0}
    raise LeagueError("the roster needs a heading row, with a column such as Name or Email")


def _split(text: str, separator: str) -> list[list[str]]:
    lines = io.StringIO(text.rstrip("\x1a"), newline="")
    rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return [[" ".join(cell.split()) for cell in row] for row in rows]


def _one_column(text: str) -> list[list[str]]:
    """Under a lone heading, a comma belongs to the name, as in `Lovelace, Ada`."""
    return _split(text, "\x1f")


def _columns(row: list[str]) -> dict[str, int]:
    cells = [re.sub(r"[\W_]", "", cell.casefold()) for cell in row]
    found = {
        column: [cells.index(heading) for heading in headings.split() if heading in cells]
        for column, headings in _HEADINGS.items()
    }
    return {column: places[0] for column, places in found.items() if places}


def _person(row: list[str], columns: dict[str, int], number: int) -> Person | None:
    cell = dict.fromkeys(_HEADINGS, "")
    cell |= {column: row[place] for column, place in columns.items() if place < len(row)}
    name = f"{cell['first']} {cell['last']}".strip()
    if cell["name"] and not cell["first"]:  # beside a surname, `Name` is the first name
        name = f"{cell['name']} {cell['last']}".strip()
    elif cell["name"] and not cell["last"]:
        name = cell["name"]
    name = name or cell["login"] or cell["email"].partition("@")[0]
    if not name and _NAMING & columns.keys() == {"team"}:
        name = cell["team"]
    if _RULE.fullmatch("".join(cell.values())) or folded(name) in _NOT_PEOPLE:
        return None
    # A spreadsheet may take an id for a number, and write it with a decimal point.
    student_id = re.sub(r"^(\d+)\.0$", r"\1", cell["id"] or cell["login"])
    try:
        if "\0" in "".join(row):
            raise ValueError("it holds a NUL character")
        if max(len(cell["email"]), len(student_id)) > _MAX_CELL:
            raise ValueError(f"an email or id has at most {_MAX_CELL} characters")
        is_alone = _RULE.fullmatch(cell["team"]) or folded(cell["team"]) in _NO_TEAM
        team = "" if is_alone else check_name(cell["team"])
        return Person(check_name(name), cell["email"], student_id, team)
    except ValueError as error:
        raise LeagueError(f"row {number}: {error}") from None
