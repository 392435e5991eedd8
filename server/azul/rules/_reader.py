"""Reading one game's record line by line, checking each line against the rules as it comes."""

import json
import re
import unicodedata
from typing import Final, final

from azul.rules._chance import SECRET_BYTES
from azul.rules._game import Game
from azul.rules._move import Move
from azul.rules._options import Rules
from azul.rules._replay import Entry, Replay, numbers_text
from azul.rules._values import Forfeit, IllegalMove, RecordError, Warned
from azul.text import check_name

FORMAT: Final = 1
LONGEST_LINE: Final = 65_536
_HEADERS: Final = ["player", "rules", "first", "position", "secret", "format"]
_KEYWORD: Final = re.compile(
    r"[\s,;]*(player|rules|first|position|secret|format|round|deal|scores?|final|forfeit|warning)"
    r"(?![^\W\d])[\s,;]*[:：]?",
    re.IGNORECASE | re.ASCII,
)
_NUMBERED: Final = re.compile(r"[\s,;]*player\s*(\d)\s*[:：]", re.IGNORECASE)
_LABEL: Final = re.compile(r"\s*(\w{1,20}(?: \d)?) ?:")
_ODD_SPACE: Final = re.compile(r"[^\S ]")
_QUOTED: Final = re.compile(r'\s*("(?:[^"\\]|\\.)*")[\s,;]*(?:#.*)?')
_NAME_COMMENT: Final = re.compile(r"(?:^|\s)#.*")
_BETWEEN_RULES: Final = re.compile(r"[;|]|/(?! ?\d)")  # a slash before a number is in `bonuses`
_DASH: Final = re.compile("[\u2010-\u2015\u2212]")
_INVISIBLE: Final = re.compile("[\u200b-\u200f\u202a-\u202d\u2060\u2066-\u2069\u00ad]")


def name_text(name: str) -> str:
    """A name as a `player:` line holds it: in quotes if it would not read back bare."""
    plain = "#" not in name and '"' not in name and name == " ".join(name.split())
    return name if plain else json.dumps(name, ensure_ascii=False)


def _read_name(text: str) -> str:
    quoted = _QUOTED.fullmatch(text)
    if quoted is None:
        return check_name(" ".join(_NAME_COMMENT.sub("", text).split()))
    try:
        name: str = json.loads(quoted.group(1))
    except ValueError:
        raise ValueError('in a quoted name, write \\ as \\\\ and " as \\"') from None
    return check_name(name)


def _plain(text: str) -> str:
    """Text without its comment, in the ASCII that other keyboards and word processors replace."""
    if not text.isascii():
        text = _INVISIBLE.sub("", _DASH.sub("-", unicodedata.normalize("NFKC", text)))
    return text.partition("#")[0].strip()


def _words(text: str) -> list[str]:
    return (
        _plain(text).replace(",", " ").replace(";", " ").replace("/", " ").replace("|", " ").split()
    )


def _number(word: str, what: str) -> int:
    if not word.isdecimal() or len(word) > 9:
        raise ValueError(f"{what} must be a number, not {word[:20]!r}")
    return int(word)


def split_line(number: int, line: str) -> tuple[str, str]:
    """A line's keyword in lowercase ("" for moves) and the rest.

    The keyword of `Player 2: Ada` is "player 2".
    """
    if len(line) > LONGEST_LINE:
        raise RecordError(number, f"the line is longer than {LONGEST_LINE:,} characters")
    # Files that were joined keep their BOMs, and DOS ended a file with Ctrl-Z.
    line = line.lstrip("\ufeff\u200b\u200e\u200f\x1a")
    found = _KEYWORD.match(line if line.isascii() else _ODD_SPACE.sub(" ", line))
    label = _LABEL.match(line) if ":" in line else None
    keyword = "" if found is None else found.group(1).lower()
    if keyword == "player" and (numbered := _NUMBERED.match(line)) is not None:
        return f"player {numbered.group(1)}", line[numbered.end() :]
    if keyword != "round" and label is not None and (found is None or label.end() > found.end()):
        known = ", ".join(_HEADERS)
        raise RecordError(number, f"unknown header {label.group(1)!r}: use {known}, or a # comment")
    if found is None:
        return "", line
    return "scores" if keyword == "score" else keyword, line[found.end() :]


@final
class Reader:
    """The parts of one record, as far as they have been read."""

    def __init__(self) -> None:
        self.players: list[str] = []
        self.rules = Rules()
        self.first_player = 0
        self.entries: list[Entry] = []
        self.position: str | None = None
        self.secret: bytes | None = None
        self.first_line = 0  # where the first header stands
        self.lines: dict[str, int] = {}  # where each header was last seen
        self.replay: Replay | None = None

    def ends_before(self, keyword: str) -> bool:
        """Whether a line with this keyword opens the next game."""
        keyword = keyword.partition(" ")[0]
        if self.replay is not None:
            return keyword in _HEADERS
        # A game with no moves ends where a second list of players starts.
        return (
            keyword == "player"
            and len(self.players) >= 2
            and self.lines["player"] < max(self.lines.values())
        )

    def read(self, number: int, keyword: str, rest: str) -> None:
        keyword, _, seat = keyword.partition(" ")
        try:
            if seat and int(seat) != len(self.players) + 1:
                due = len(self.players) + 1
                raise ValueError(f"list the players in order: this is player {due}, not {seat}")
            if keyword in _HEADERS:
                self._read_header(number, keyword, rest)
                return
            words = _words(rest)
            if keyword or words:
                self._read_body(self.begin(number), keyword, words, rest)
        except RecordError:
            raise
        except ValueError as error:
            raise RecordError(number, str(error)) from None

    def begin(self, number: int) -> Replay:
        """The game that the header sets up. `number` is the line to blame for a missing one."""
        if self.replay is None:
            if len(self.players) < 2:
                raise RecordError(number, "a game starts with 2 to 4 lines like 'player: Ada'")
            if not 0 <= self.first_player < len(self.players):
                raise RecordError(self.lines["first"], f"first must be 1 to {len(self.players)}")
            self.replay = Replay(self._start(), self.secret)
        return self.replay

    def _start(self) -> Game:
        count = len(self.players)
        if self.position is None:
            return Game(count, rules=self.rules, first_player=self.first_player, manual_deals=True)
        game = Game.from_position(self.position)
        if game.players != count:
            complaint = f"the position has {game.players} players, and the record {count}"
            raise RecordError(self.lines["position"], complaint)
        if "rules" in self.lines and game.rules != self.rules:
            raise RecordError(self.lines["rules"], f"the position's rules are {game.rules}")
        self.rules = game.rules
        return game

    def _read_header(self, number: int, keyword: str, rest: str) -> None:
        if keyword != "player" and keyword in self.lines:
            raise ValueError(f"{keyword} was already given on line {self.lines[keyword]}")
        self.first_line = self.first_line or number
        self.lines[keyword] = number
        if keyword == "player":
            if len(self.players) == 4:
                raise ValueError("a game has at most 4 players")
            self.players.append(_read_name(rest))
            return
        value = " ".join(_words(rest))
        if keyword == "rules":
            self.rules = Rules.parse(_BETWEEN_RULES.sub(" ", _plain(rest)))
        elif keyword == "first":
            self.first_player = _number(value, "first") - 1
        elif keyword == "position":
            self.position = Game.from_position(_plain(rest)).position()
        elif keyword == "secret":
            if not re.fullmatch("[0-9a-fA-F]{64}", value):
                raise ValueError(f"a secret is {2 * SECRET_BYTES} hexadecimal digits")
            self.secret = bytes.fromhex(value)
        elif _number(value, "format") != FORMAT:
            raise ValueError(f"this version reads format {FORMAT}, not {value}")

    def _read_body(self, replay: Replay, keyword: str, words: list[str], text: str) -> None:
        if not keyword:
            for word in words:
                self._read_move(replay.game, word)
        elif keyword == "round":
            _check_round(replay.game, " ".join(words).rstrip(" :."))
        elif keyword == "deal":
            self.entries.append(replay.deal(_plain(text)))
        elif keyword == "forfeit" or keyword == "warning":
            if len(words) != 2:
                raise ValueError(f"a {keyword} names a player and a reason: {keyword} 2 timeout")
            seat, reason = _number(words[0], "the player") - 1, words[1].lower()
            ruling = Forfeit(seat, reason) if keyword == "forfeit" else Warned(seat, reason)
            replay.enter(ruling)
            self.entries.append(ruling)
        elif keyword == "scores":
            if not replay.between_rounds():
                raise ValueError("scores are given, but the round is not finished")
            _compare(words, replay.round_scores(), "the scores before bonuses")
        elif not replay.game.is_over:
            raise ValueError("final scores are given, but the game is not over")
        else:
            _compare(words, replay.game.scores, "the final scores")

    def _read_move(self, game: Game, word: str) -> None:
        move = Move.parse(word)
        try:
            game.play(move)
        except IllegalMove as error:
            who = f" by player {game.to_move + 1}" if game.move_count() else ""
            raise ValueError(f"{move}{who}: {error}") from None
        self.entries.append(move)


def _check_round(game: Game, text: str) -> None:
    claimed = _number(text, "the round")
    if game.is_over:
        raise ValueError("the game is over")
    if claimed != game.round:
        unfinished = ": it is not finished" if claimed > game.round and game.move_count() else ""
        raise ValueError(f"this is round {game.round}, not {claimed}{unfinished}")


def _compare(words: list[str], actual: list[int], what: str) -> None:
    if len(words) != len(actual):
        raise ValueError(f"expected {len(actual)} scores, not {len(words)}")
    if [_number(word, "a score") for word in words] != actual:
        raise ValueError(f"{what} are {numbers_text(actual)}, not {' '.join(words)}")
