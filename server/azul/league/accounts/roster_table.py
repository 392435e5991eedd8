"""Finds the table in a roster's file, and what each of its columns holds."""

import csv
import io
import re
import unicodedata
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from azul.league.errors import LeagueError
from azul.v1 import roster_pb2 as pb

EMAIL = re.compile(r"[^@\s,;|]++@[^@\s,;|.]++\.[^@\s,;|]++")

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20
_MOST_COLUMNS = 2000

# What each column may be called, the preferred heading first, as `_plain` writes them.
_HEADINGS = {
    "name": "name fullname studentname student displayname participant entrant שם שםמלא",
    "first": "firstname givenname first forename vorname prenom שםפרטי",
    "last": "lastname surname familyname last nachname nom שםמשפחה",
    "email": "email emailaddress studentemail mail emailadresse דואל כתובתדואל אימייל",
    "id": "sisuserid studentid idnumber studentnumber orgdefinedid matrikelnummer sid userid id"
    " מספרזיהוי תז identifier username sisloginid loginid login",
    "team": "team teamname groupname group groups gruppe צוות קבוצה קבוצות",
}
_KNOWN = {heading for headings in _HEADINGS.values() for heading in headings.split()}

Rows = list[list[str]]


@dataclass(frozen=True)
class Table:
    """`heading_row` counts from 1. It is 0 if there is none, and None if that is not known."""

    rows: Rows
    heading_row: int | None

    @property
    def headings(self) -> list[str]:
        return self.rows[self.heading_row - 1] if self.heading_row else []

    @cached_property
    def width(self) -> int:
        return max(map(len, self.rows[max(0, (self.heading_row or 0) - 1) :]), default=0)

    def cells(self, column: int) -> list[str]:
        """Those below the heading that are not empty."""
        return self._by_column.get(column, [])

    @cached_property
    def _by_column(self) -> dict[int, list[str]]:
        columns: dict[int, list[str]] = {}
        for row in self.rows[self.heading_row or 0 :]:
            for column, cell in enumerate(row):
                if cell:
                    columns.setdefault(column, []).append(cell)
        return columns


@dataclass(frozen=True)
class Columns:
    """Places from 0. `first` and `last` are parts of the name that stand beside `name`."""

    name: list[int]
    first: int | None
    last: int | None
    email: int | None
    id: int | None
    team: int | None

    def role_of(self, column: int) -> pb.RosterRole.ValueType:
        if column in (*self.name, self.first, self.last):
            return pb.ROSTER_ROLE_NAME
        roles = {
            self.email: pb.ROSTER_ROLE_EMAIL,
            self.id: pb.ROSTER_ROLE_ID,
            self.team: pb.ROSTER_ROLE_TEAM,
        }
        return roles.get(column, pb.ROSTER_ROLE_UNSPECIFIED)


def find_table(text: str, choices: pb.RosterChoices) -> Table:
    """Tries each separator, and takes the one under which a row has the most known headings."""
    chosen = [*choices.name_columns, choices.email_column, choices.id_column, choices.team_column]
    known = _KNOWN | {_plain(name) for name in chosen if _plain(name) and not name.isdecimal()}
    readings = {separator: _split(text, separator) for separator in _SEPARATORS}
    separator = max(readings, key=lambda separator: _regularity(readings[separator]))
    heading_row = None
    if choices.HasField("heading_row"):
        heading_row = choices.heading_row
        if not 0 <= heading_row <= len(readings[separator]):
            raise LeagueError(f"the roster has no row {heading_row}")
    else:
        most = 0
        for other in (separator, *readings):
            for number, row in enumerate(readings[other][:_TITLE_ROWS], 1):
                if (count := len(known.intersection(map(_plain, row)))) > most:
                    most, separator, heading_row = count, other, number
    table = Table(readings[separator], heading_row)
    if table.width > _MOST_COLUMNS:
        raise LeagueError(f"a roster has at most {_MOST_COLUMNS:,} columns")
    if len(table.headings) == 1:  # then a comma belongs to the name, as in `Lovelace, Ada`
        separator = "\x1f"
        table = Table(_split(text, separator), heading_row)
    _require_closed_quotes(text, separator, len(table.headings))
    return Table(table.rows, 0) if heading_row is None and _is_bare_list(table) else table


def find_columns(table: Table, choices: pb.RosterChoices) -> Columns:
    """What the organizer chose, and for the rest the best heading among the columns left."""
    names = [_place(table, column) for column in choices.name_columns]
    places: dict[str, int | None] = dict.fromkeys(("name", "first", "last")) if names else {}
    for role in ("email", "id", "team"):
        if choices.HasField(f"{role}_column"):  # type: ignore[arg-type]
            column = getattr(choices, f"{role}_column")
            places[role] = _place(table, column) if column else None
    plain = [_plain(heading) for heading in table.headings]
    free = [column for column in range(table.width) if column not in (*names, *places.values())]
    for role, headings in _HEADINGS.items():
        found = (c for h in headings.split() for c in free if plain[c : c + 1] == [h])
        places.setdefault(role, next(filter(table.cells, found), None))
    free = [column for column in free if column not in places.values() and table.cells(column)]
    if places["email"] is None and not choices.HasField("email_column"):
        found = (column for column in free if all(map(EMAIL.fullmatch, table.cells(column))))
        places["email"] = next(found, None)
    free = [column for column in free if column != places["email"]]
    if (name := places.pop("name")) is not None:
        names = [name]
    elif table.heading_row == 0 and not names and len(free) == 1:
        names = free
    return Columns(names, **places)


def has_twin(table: Table, column: int) -> bool:
    """Whether another column has the same heading, and other cells."""
    plain = [_plain(heading) for heading in table.headings]
    twins = [other for other, heading in enumerate(plain) if [heading] == plain[column:][:1]]
    return any(table.cells(other) not in ([], table.cells(column)) for other in twins)


def _place(table: Table, column: str) -> int:
    if column.isdecimal() and len(column) < 6 and 1 <= int(column) <= table.width:
        return int(column) - 1
    for place, heading in enumerate(table.headings):
        if heading == column or _plain(heading) == _plain(column) != "":
            return place
    there = ", ".join(filter(None, table.headings))[:300] or f"1 to {table.width}"
    raise LeagueError(f"the roster has no column {column[:64]!r}, only {there}")


def _split(text: str, separator: str) -> Rows:
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    try:
        return [[" ".join(cell.split()) for cell in row] for row in rows]
    except csv.Error as error:
        raise LeagueError(f"line {rows.line_num}: {error}: is a quote left open?") from None


def _require_closed_quotes(text: str, separator: str, width: int) -> None:
    """A quote that is left open swallows the people below it into one cell."""
    rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    for number, row in enumerate(rows, 1):
        later_lines = (line for cell in row for line in cell.splitlines()[1:])
        if any(line.count(separator) >= width - 1 for line in later_lines):
            raise LeagueError(f"row {number} opens a quote that runs over the rows below: close it")


def _regularity(rows: Rows) -> int:
    """How many rows have the same number of cells, if that is more than one."""
    return max(Counter(len(row) for row in rows if len(row) > 1).values(), default=0)


def _is_bare_list(table: Table) -> bool:
    """With no heading, only names, addresses or both can't be misread."""
    filled = [row for row in table.rows if any(row)]
    return table.width <= 1 or any(
        all(len(row) == 2 and EMAIL.fullmatch(row[email]) for row in filled) for email in (0, 1)
    )


def _plain(heading: str) -> str:
    """Without case, spaces, accents or marks."""
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKD", heading[:100]).casefold())
