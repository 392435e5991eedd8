"""A match as a record, and a record as a match."""

from azul.match.clock import NO_CLOCK, Clock
from azul.match.log import Dealt, Ended, Forfeited, Warned, standing
from azul.match.moved import Moved
from azul.match.referee import Match
from azul.match.sentences import sentence
from azul.match.settings import Settings
from azul.rules import Forfeit, Move, Record
from azul.rules import Warned as RecordedWarning


def record_of(match: Match, *, with_secret: bool = False) -> Record:
    """The game as it stands. `with_secret` adds the secret if every deal came from it."""
    entries: list[tuple[str, ...] | Move | Forfeit | RecordedWarning] = []
    log = match.log
    for entry in [log[index] for index in standing(log)] if match.moves_taken_back else log:
        if isinstance(entry, Moved):
            entries.append(entry.move)
        elif isinstance(entry, Dealt):
            entries.append(entry.factories)
            with_secret = with_secret and not entry.given
        elif isinstance(entry, Forfeited):
            entries.append(Forfeit(entry.seat, entry.reason))
        elif isinstance(entry, Warned):
            entries.append(RecordedWarning(entry.seat, entry.reason))
    settings = match.settings
    return Record(
        players=[name or f"Player {seat + 1}" for seat, name in enumerate(match.names)],
        rules=match.game.rules,
        first_player=settings.first_player,
        entries=entries,
        position=settings.position,
        secret=settings.secret if with_secret else None,
    )


def record_text(match: Match, *, with_secret: bool = False) -> str:
    """`record_of` as text, with comments on what a record can't hold: take-backs, and a result
    that was agreed or decided."""
    comments = [f"moves taken back: {match.moves_taken_back}"] if match.moves_taken_back else []
    if match.result is not None and match.result.ending in ("draw", "decided"):
        at = next(at for at, entry in enumerate(match.log) if isinstance(entry, Ended))
        comments.append(" ".join(sentence(match, match.log[at]).split()))
    text = str(record_of(match, with_secret=with_secret))
    return "".join(f"# {comment}\n" for comment in comments) + text


def match_from_record(record: Record, secret: bytes = b"", clock: Clock = NO_CLOCK) -> Match:
    """A match whose log is the record's, with every seat open. It has a result if the record has.

    To play on, give a `secret` for the deals to come, and join the seats.
    """
    players = len(record.players)
    match = Match(
        Settings(players, secret, record.rules, record.first_player, clock, record.position)
    )
    for entry in record.entries:
        if isinstance(entry, Move):
            match.apply(Moved(match.game.to_move, entry, 0.0, "record"))
        elif isinstance(entry, Forfeit):
            match.apply(Forfeited(entry.seat, entry.reason))
        elif isinstance(entry, RecordedWarning):
            match.apply(Warned(entry.seat, entry.reason))
        else:
            match.apply(Dealt(tuple(entry), given=True))
    match.end_if_decided()
    return match
