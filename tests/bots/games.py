"""Small helpers to play bots with no referee."""

import random

from azul import Game, Turn


def choose(bot, game, seconds=None, seed=0):
    return bot.choose(Turn(game.public_copy(seed), game.to_move, 0, seconds, random.Random(seed)))


def positions(game, bots):
    """Plays `game` out, yielding it before each move."""
    number = 0
    while not game.is_over:
        yield game.public_copy()
        number += 1
        game.play(choose(bots[game.to_move], game, seed=number))


def share(bot, rival, games, players=2, **options):
    """The share of wins that `bot` takes from a table of `rival`, with the seats rotated."""
    won = 0
    for number in range(games):
        seat = number % players
        game = Game(players, seed=number // players, **options)
        list(positions(game, [bot if at == seat else rival for at in range(players)]))
        won += (seat in game.winners) / len(game.winners)
    return won / games
