"""The built-in bots, loaded through the same hook as anyone's."""

from collections.abc import Callable

import azul
from azul_bots.champion import Champion
from azul_bots.llm import Llm
from azul_bots.mcts import Mcts
from azul_bots.simple import Greedy, Random


@azul.hookimpl
def azul_bots() -> dict[str, Callable[..., azul.Bot]]:
    return {"random": Random, "greedy": Greedy, "mcts": Mcts, "champion": Champion, "llm": Llm}
