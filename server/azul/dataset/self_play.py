"""Has one bot play every seat of a data set's games."""

from random import Random

from azul.dataset.output import DatasetError
from azul.match import Match, SeatFailure, Settings, record_of
from azul.players.entrants.entrant import Entrant
from azul.players.own_bot import OwnBot, own_bot
from azul.players.seats.seat import seating_at
from azul.rules import IllegalMove, Record, Rules, secret_from_seed


def play_game(entrant: Entrant, players: int, rules: Rules, seed: int, number: int) -> Record:
    """The seed and the game's number decide its deals."""
    bots = [own_bot(entrant, index) for index in range(players)]
    secret = secret_from_seed(Random(f"dataset {seed} {number}").getrandbits(64))
    try:
        return _play(bots, Settings(players, secret, rules))
    except (SeatFailure, IllegalMove) as failure:
        raise DatasetError(f"{entrant.name} failed in game {number}: {failure}") from None


def _play(bots: list[OwnBot], settings: Settings) -> Record:
    match = Match(settings)
    for index in range(len(bots)):
        match.join(f"Seat {index + 1}")
    for index, bot in enumerate(bots):
        bot.start(seating_at(match, index))
    while match.result is None:
        mover = match.game.to_move
        move, _ = bots[mover].move(match.game, match.turn, None)
        match.submit(mover, move, match.turn)
    for bot in bots:
        bot.seat.finish(match.result)
    return record_of(match)
