"""Bots that misbehave, for a server to host."""

import os
import time
from pathlib import Path

import azul


class Unruly:
    def __init__(self, does: str = "play", seconds: float = 0.0, gate: str = "", diary: str = ""):
        self.does, self.seconds, self.gate, self.diary = does, seconds, gate, diary

    def choose(self, turn):
        if self.diary:
            with Path(self.diary).open("a") as diary:
                print(turn.seconds, file=diary)
        self.misbehave()
        replies = {"nonsense": 42, "illegal": "9R1"}
        return replies.get(self.does, turn.game.legal_moves()[0])

    def analyze(self, game, *, seconds, nodes, count):
        self.misbehave()
        return [azul.Candidate(move, seconds) for move in game.legal_moves()[:count]]

    def misbehave(self):
        time.sleep(self.seconds)
        if self.gate:
            Path(self.gate + ".reached").touch()
            while not Path(self.gate).exists():
                time.sleep(0.02)
        if self.does == "raise":
            raise RuntimeError("/a/private/path")
        if self.does == "exit":
            os._exit(3)
        if self.does == "hang":
            time.sleep(600)


@azul.hookimpl
def azul_bots():
    return {"unruly": Unruly}
