"""Reads a roster as a gradebook or a spreadsheet exports it, and says what it understood."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

from azul.league.accounts.roster_table import EMAIL, Table, find_columns, find_table, has_twin
from azul.league.errors import LeagueError
from azul.text import check_name, encoding_of
from azul.v1 import roster_pb2 as pb

MAX_BYTES = 4 * 2**20
MAX_PEOPLE = 10_000
LARGEST_TEAM = 6
_MAX_ROWS = 10 * MAX_PEOPLE
_MAX_CELL = 256
_SHOWN_CHARACTERS = 80
_DOUBTS_SHOWN = 10

# Gradebooks add such rows, and so do those who keep one in a spreadsheet.
_NOT_PEOPLE = {"points possible", "student, test", "test student", "average", "total"}
_NOTHING = {"n/a", "na", "none", "no team", "no group", "null", "tbd", "?", "–", "—", "אין", "ללא"}
_RULE = re.compile(r"[-=_*`~+: ]*")  # an empty cell, or a line drawn across a table
_PART_OF_A_CLASS = re.compile(r"(lab|section|tutorial|recitation|class|מעבדה|תרגול)\b\W*\w{1,3}")
_SKIP = "or leave it out with --skip-row {row}"
_DOUBTS = {
    pb.ROSTER_DOUBT_KIND_NO_HEADING: "the roster needs a heading row, with a column such as Name or"
    " Email: name your own with --name-column, or give --heading-row (0 if there is none)",
    pb.ROSTER_DOUBT_KIND_NO_NAMES: "no column is known to hold the names: give --name-column",
    pb.ROSTER_DOUBT_KIND_TWIN_COLUMNS: "two columns are headed {text}: give the right one's number"
    " to --name-column, --email-column, --id-column or --team-column",
    pb.ROSTER_DOUBT_KIND_LARGE_TEAM: "{number} people would share the entry {text}, with its source"
    " and grades: give --team-column none if it is no team, or else --largest-team {number}",
    pb.ROSTER_DOUBT_KIND_NO_TEAM: "{text} may be a part of the class, or several groups, and not a"
    " team: give --team-column none, or name the column of teams with --team-column",
    pb.ROSTER_DOUBT_KIND_NAMELESS: "row {row} has no name ({text}): choose another column with"
    f" --name-column, {_SKIP}",
    pb.ROSTER_DOUBT_KIND_EXTRA_CELLS: "row {row} has more cells than there are headings ({text}):"
    f" put quotes around a cell that holds the separator, {_SKIP}",
    pb.ROSTER_DOUBT_KIND_NO_EMAIL: "row {row} has {text} for an email address: correct it, choose"
    f" another column or none with --email-column, {_SKIP}",
    pb.ROSTER_DOUBT_KIND_ROUNDED_ID: "row {row} has the id {text}, which a spreadsheet has rounded:"
    " export the file again, or give --id-column none",
    pb.ROSTER_DOUBT_KIND_SAME_PERSON: "rows {number} and {row} can't be told apart ({text}): give"
    f" each person an email or id of their own, {_SKIP}",
    pb.ROSTER_DOUBT_KIND_REMARK: "row {row} looks like a remark ({text}): give it an email or id if"
    f" it is a person, {_SKIP}",
}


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


@dataclass(frozen=True)
class Roster:
    reading: pb.RosterReading

    @property
    def people(self) -> list[Person]:
        return [Person(p.name, p.email, p.student_id, p.team) for p in self.reading.people]

    def settled_people(self) -> list[Person]:
        """The people, if nothing is in doubt. Otherwise the error says which flags settle it."""
        if doubts := [doubt.message for doubt in self.reading.doubts]:
            more = len(doubts) - _DOUBTS_SHOWN
            shown = doubts[:_DOUBTS_SHOWN] + [f"and {more} more"] * (more > 0)
            raise LeagueError(f"nobody is invited, since {'; '.join(shown)}")
        if not self.reading.people:
            raise LeagueError("the roster names nobody")
        return self.people


def read_roster(data: bytes, choices: pb.RosterChoices | None = None) -> Roster:
    """Raises `LeagueError` for what is no roster at all. What is only unclear becomes a doubt."""
    choices = choices or pb.RosterChoices()
    if len(data) > MAX_BYTES:
        raise LeagueError(f"a roster has at most {MAX_BYTES // 2**20} MB")
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise LeagueError("this is a spreadsheet's own format: save it as CSV")
    try:
        encoding = choices.encoding or encoding_of(data)
        text = data.decode(encoding).removeprefix("\ufeff").rstrip("\x1a")
        text.encode()  # a few encodings let half a character through
    except LookupError:
        raise LeagueError(f"no encoding is named {choices.encoding[:40]!r}") from None
    except ValueError as error:
        raise LeagueError(str(error)) from None
    if "\0" in text:
        raise LeagueError("this is not text, since it holds a NUL character: save it as CSV")
    if len(text.splitlines()) > _MAX_ROWS:
        raise LeagueError(f"a roster has at most {MAX_PEOPLE:,} people, on {_MAX_ROWS:,} lines")
    reader = _Reader(find_table(text, choices), choices)
    reader.reading.encoding = encoding.lower()
    return Roster(reader.read())


class _Reader:
    """Accounts for each column and each row of a table."""

    def __init__(self, table: Table, choices: pb.RosterChoices) -> None:
        self.reading = pb.RosterReading(heading_row=table.heading_row or 0)
        self._table = table
        self._choices = choices
        self._columns = find_columns(table, choices)
        self._seen: dict[str, tuple[int, Person]] = {}

    def read(self) -> pb.RosterReading:
        self._read_columns()
        if self.reading.doubts:
            return self.reading
        chosen = set(self._choices.skip_rows)
        for number, row in enumerate(self._table.rows, 1):
            if number == self.reading.heading_row or not any(row):
                continue
            if number in chosen:
                self._skip(number, pb.SKIP_REASON_CHOSEN)
            elif number < self.reading.heading_row:
                self._skip(number, pb.SKIP_REASON_TITLE)
            elif row == self._table.headings:  # as at the top of each printed page
                self._skip(number, pb.SKIP_REASON_REPEAT)
            else:
                self._read_row(number, row)
            if len(self.reading.people) + len(self.reading.doubts) > MAX_PEOPLE:
                raise LeagueError(f"a roster has at most {MAX_PEOPLE:,} people")
        self._look_for_remarks()
        self._read_teams()
        return self.reading

    def _read_columns(self) -> None:
        table, choices = self._table, self._choices
        numbers = {*choices.name_columns, choices.email_column, choices.id_column}
        numbers.add(choices.team_column)
        headings = table.headings + [""] * (table.width - len(table.headings))
        for column, heading in enumerate(headings):
            role, example = self._columns.role_of(column), "".join(table.cells(column)[:1])
            self.reading.columns.add(heading=_short(heading), role=role, example=_short(example))
            if role and heading and str(column + 1) not in numbers and has_twin(table, column):
                self._doubt(pb.ROSTER_DOUBT_KIND_TWIN_COLUMNS, text=heading)
        roles = {column.role for column in self.reading.columns if column.example}
        if table.heading_row is None:
            self._doubt(pb.ROSTER_DOUBT_KIND_NO_HEADING)
        # An address or an id stands in for a name only if no column that is left could be one.
        elif pb.ROSTER_ROLE_NAME not in roles and pb.ROSTER_ROLE_UNSPECIFIED in roles:
            self._doubt(pb.ROSTER_DOUBT_KIND_NO_NAMES)

    def _read_row(self, number: int, row: list[str]) -> None:
        def cell(column: int | None) -> str:
            text = row[column] if column is not None and column < len(row) else ""
            return "" if _RULE.fullmatch(text) else text

        columns = self._columns
        email, student_id, team = (
            "" if folded(cell(column)) in _NOTHING else cell(column)
            for column in (columns.email, columns.id, columns.team)
        )
        # A spreadsheet may take an id for a number, and write it with a decimal point.
        student_id = re.sub(r"^(\d+)[.,]0+$", r"\1", student_id)
        name = " ".join(filter(None, map(cell, columns.name)))
        name = _whole_name(name, cell(columns.first), cell(columns.last))
        if not columns.name and columns.first is None and columns.last is None:
            name = email.partition("@")[0] or student_id or team

        if _RULE.fullmatch("".join(row)) or (folded(name) in _NOT_PEOPLE and "@" not in email):
            self._skip(number, pb.SKIP_REASON_NO_PERSON)
        elif self._table.headings and any(row[len(self._table.headings) :]):
            self._doubt(pb.ROSTER_DOUBT_KIND_EXTRA_CELLS, number)
        elif not name:
            self._doubt(pb.ROSTER_DOUBT_KIND_NAMELESS, number)
        elif email and not EMAIL.fullmatch(email):
            self._doubt(pb.ROSTER_DOUBT_KIND_NO_EMAIL, number, email)
        elif re.fullmatch(r"\d([.,]\d+)?E\+\d+", student_id, re.IGNORECASE):
            self._doubt(pb.ROSTER_DOUBT_KIND_ROUNDED_ID, number, student_id)
        else:
            try:
                if max(len(email), len(student_id)) > _MAX_CELL:
                    raise ValueError(f"an email or id has at most {_MAX_CELL} characters")
                person = Person(check_name(name), email, student_id, team and check_name(team))
            except ValueError as error:
                raise LeagueError(f"row {number}: {error}") from None
            self._add(number, person)

    def _add(self, number: int, person: Person) -> None:
        marks = person.marks or [f"name {folded(person.name)}"]
        row, earlier = next((self._seen[mark] for mark in marks if mark in self._seen), (0, None))
        if earlier is None:
            self._seen |= dict.fromkeys(marks, (number, person))
            self.reading.people.add(row=number, **vars(person))
        elif earlier == person and person.marks:  # gradebooks list a person once for each section
            self._skip(number, pb.SKIP_REASON_REPEAT)
        else:
            self._doubt(pb.ROSTER_DOUBT_KIND_SAME_PERSON, number, person.name, row)

    def _look_for_remarks(self) -> None:
        """Such as `Exported on 3 May`, under people who have an email or an id."""
        unmarked = [p for p in self.reading.people if not (p.email or p.student_id or p.team)]
        if any(person.email or person.student_id for person in self.reading.people):
            for person in unmarked:
                if re.search(r"[\d:#*]", person.name) or len(person.name.split()) > 5:
                    self._doubt(pb.ROSTER_DOUBT_KIND_REMARK, person.row)

    def _read_teams(self) -> None:
        names = {folded(person.team): person.team for person in self.reading.people}
        sizes = Counter(folded(person.team) for person in self.reading.people if person.team)
        self.reading.teams = len(sizes)
        for team, size in sizes.most_common(1):
            if size > (self._choices.largest_team or LARGEST_TEAM):
                self._doubt(pb.ROSTER_DOUBT_KIND_LARGE_TEAM, text=names[team], number=size)
                return
        if self._columns.team is not None and not self._choices.HasField("team_column"):
            # Moodle's column lists all the groups that a person is in.
            is_list = folded(self._table.headings[self._columns.team]) in ("groups", "קבוצות")
            for team in sizes:
                if _PART_OF_A_CLASS.fullmatch(team) or (is_list and "," in team):
                    self._doubt(pb.ROSTER_DOUBT_KIND_NO_TEAM, text=names[team])
                    return

    def _skip(self, row: int, reason: pb.SkipReason.ValueType) -> None:
        self.reading.skipped.add(row=row, text=self._text_of(row), reason=reason)

    def _doubt(
        self, kind: pb.RosterDoubtKind.ValueType, row: int = 0, text: str = "", number: int = 0
    ) -> None:
        text = _short(text) or (self._text_of(row) if row else "")
        message = _DOUBTS[kind].format(row=row, text=text, number=number)
        self.reading.doubts.add(kind=kind, row=row, text=text, number=number, message=message)

    def _text_of(self, row: int) -> str:
        return _short(", ".join(filter(None, self._table.rows[row - 1])))


def _whole_name(name: str, first: str, last: str) -> str:
    """Beside one part of a name, the column `Name` holds the other part, or the whole."""
    if first and last:
        return f"{first} {last}"
    if f" {first or last} " in f" {name} ".replace(",", " "):
        return name
    return " ".join(filter(None, (first, name, last)))


def _short(text: str) -> str:
    return text if len(text) <= _SHOWN_CHARACTERS else f"{text[:_SHOWN_CHARACTERS]}…"
