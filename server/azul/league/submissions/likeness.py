"""Signs that an entry is not its entrant's own work. Only the organizer hears of them."""

import base64
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files as package_files
from pathlib import Path
from random import Random

import numpy as np

from azul.league.settings import LeagueSettings
from azul.match import Match, SeatFailure, Settings
from azul.players.entrants.archive import Files
from azul.players.entrants.entrant import Entrant
from azul.players.sandbox.bubblewrap import Sandbox
from azul.players.sandbox.leases import lease_core
from azul.players.seats.process import ProcessSeat
from azul.players.seats.seat import seating_at
from azul.rules import Game, Move

# The champion picks other moves as it searches longer, so an entry is compared with several.
CHAMPIONS = ("champion:nodes=300", "champion:nodes=3000", "champion:nodes=30000")
SAMPLE_SIZE = 48
_LEAST_CHOICES = 8
_NO_PICK = 255
# A likeness is reported when it has gone this share of the way from the usual one to a full one.
# Entries that grew from one starter are often much alike, but no simple bot is like the champion.
_FAR_FROM_ENTRY, _FAR_FROM_CHAMPION = 0.8, 0.5
_SLICE_BYTES, _SLICES = 48, 2


@dataclass(frozen=True)
class Resemblance:
    """`other` is None for the champion."""

    version: int
    other: int | None
    agreement: float
    usual: float


def file_with_weights(files: Files) -> str:
    """The first file that holds some of the built-in bots' weights, as they are or in base 64."""
    for path, file in files.items():
        unwrapped = file.data.translate(None, b"\r\n") if file.data.isascii() else file.data
        if any(piece in unwrapped for piece in _slices_of_weights()):
            return path
    return ""


@cache
def _slices_of_weights() -> list[bytes]:
    slices = []
    for path in sorted(Path(str(package_files("azul_bots"))).rglob("*.bin")):
        weights = path.read_bytes()
        starts = range(len(weights) // 4, len(weights) - 2 * _SLICE_BYTES, 3 * 1024)
        # Only a slice with many different bytes can't be in another file by chance.
        varied = [s for s in starts if len(set(weights[s : s + _SLICE_BYTES])) > _SLICE_BYTES // 3]
        for start in varied[:: max(1, len(varied) // _SLICES)][:_SLICES]:
            start -= start % 3  # so that it is encoded as it would be within the whole file
            piece = weights[start : start + _SLICE_BYTES]
            slices += [piece, base64.b64encode(piece)]
    return slices


def sample_picks(
    entrant: Entrant, settings: LeagueSettings, sandbox: Sandbox, secret: bytes
) -> bytes:
    """Which move the bot picks in each of the league's sample positions. It blocks.

    The bot sits through games whose moves are fixed by the secret, whatever it answers.
    """
    picks = bytearray()
    seat, script = ProcessSeat(entrant, sandbox), Random(secret)
    try:
        with lease_core():
            while len(picks) < SAMPLE_SIZE:
                deals = script.randbytes(32)
                match = Match(Settings(settings.seats, deals, settings.rules))
                for index in range(settings.seats):
                    match.join(f"Player {index + 1}")
                seat.start(seating_at(match, 0), settings.startup_seconds)
                for choices in _questions(match, script):
                    reply, _ = seat.choose(match.game, match.turn, settings.probe_seconds)
                    move = reply if isinstance(reply, Move) else reply.move
                    picks.append(choices.get(str(move), _NO_PICK))
                    if len(picks) == SAMPLE_SIZE:
                        break
                seat.dismiss()
    except SeatFailure:
        pass  # the positions that are left count as unlike anyone's
    finally:
        seat.close()
    return bytes(picks.ljust(SAMPLE_SIZE, bytes([_NO_PICK])))


def _questions(match: Match, script: Random) -> Iterator[dict[str, int]]:
    """Plays a game, and stops where the first seat has a real choice. There it numbers the moves,
    with one number for the same take from factories that hold the same tiles."""
    while match.result is None:
        game = match.game
        moves = game.legal_moves()
        meanings = [_meaning(game, move) for move in moves]
        numbers = {meaning: number for number, meaning in enumerate(sorted(set(meanings)))}
        if game.to_move == 0 and len(numbers) >= _LEAST_CHOICES:
            yield {str(move): numbers[m] for move, m in zip(moves, meanings, strict=True)}
        played = max(moves, key=lambda move: _rough_worth(game, move) + 3 * script.random())
        match.submit(game.to_move, played, match.turn)


def _meaning(game: Game, move: Move) -> str:
    if game.has_specials():  # then factories with the same tiles differ
        return str(move)
    source = "center" if move.factory is None else game.factories[move.factory]
    return f"{source} {move.color} {move.line} {move.column}"


def _rough_worth(game: Game, move: Move) -> float:
    effect = game.preview(move)
    return effect.to_line - effect.floor_cost + 2 * effect.fills_line


def resemblances(
    entries: Mapping[int, bytes], champions: list[bytes], anchor: bytes
) -> list[Resemblance]:
    """Takes the picks of entries by their versions' ids. Each is reported with at most one other.

    What is usual is the median over all other pairs. The anchor and the champion count among them,
    so that a league of two has something to compare with.
    """
    if not entries:
        return []
    versions = list(entries)
    everyone = b"".join([*entries.values(), anchor, *champions])
    picks = np.frombuffer(everyone, np.uint8).reshape(-1, SAMPLE_SIZE)
    agreement = np.array([((picks == row) & (row != _NO_PICK)).mean(axis=1) for row in picks])
    np.fill_diagonal(agreement, 0.0)
    peers = len(versions) + 2  # the entries, the anchor and one champion
    usual = float(np.median(agreement[np.triu_indices(peers, 1)]))
    with_champion = agreement[: len(versions) + 1, len(versions) + 1 :].max(axis=1)
    usual_with_champion = float(np.sort(with_champion)[len(versions) // 2])

    found = []
    for index, version in enumerate(versions):
        if _is_far(like := float(with_champion[index]), usual_with_champion, _FAR_FROM_CHAMPION):
            found.append(Resemblance(version, None, like, usual_with_champion))
        closest = int(agreement[index, : len(versions)].argmax())
        if _is_far(like := float(agreement[index, closest]), usual, _FAR_FROM_ENTRY):
            found.append(Resemblance(version, versions[closest], like, usual))
    return found


def _is_far(agreement: float, usual: float, share: float) -> bool:
    """Where nearly all entries are alike, as at the start of a course, none stands out."""
    return agreement - usual >= max(share * (1 - usual), 0.2)
