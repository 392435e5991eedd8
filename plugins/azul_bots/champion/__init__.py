"""The `champion` bot: a search to the end of the round, with a learned evaluation."""

from functools import cache, cached_property
from pathlib import Path

from azul import Candidate, Game, Move, Rules, Turn
from azul_bots.budget import Budget, check_limits
from azul_bots.champion.chances import win_chance
from azul_bots.champion.evaluation import Evaluator
from azul_bots.champion.judgment import Judgment
from azul_bots.champion.network import Network
from azul_bots.champion.ranking import rank
from azul_bots.champion.search import Search
from azul_bots.champion.tree import Tree

WEIGHTS = Path(__file__).with_name("weights")
NETWORKS = ("classic", "table", "house", "gray", "mosaic1", "mosaic2")

# For each level below the highest: the most positions that it looks at, and the standard
# deviation, in points, by which it misjudges each move.
_LEVELS = {
    1: (250, 6.0),
    2: (250, 4.2),
    3: (250, 3.1),
    4: (250, 2.4),
    5: (250, 1.85),
    6: (250, 1.35),
    7: (300, 0.9),
    8: (500, 0.45),
    9: (6000, 0.0),
}


def network_name(rules: Rules, players: int) -> str:
    """Each network is trained for the rules and seats that this function gives it."""
    if rules.layout.chooses_columns:
        return rules.wall if rules.wall in NETWORKS else "gray"
    if rules.unfinished == "return":
        return "house"
    return "classic" if players == 2 else "table"


@cache
def shipped_network(name: str) -> Network:
    return Network((WEIGHTS / f"{name}.bin").read_bytes())


class Champion:
    """The strongest built-in bot; `level` goes from 1 (gentle) to 10."""

    def __init__(
        self, level: int = 10, seconds: float | None = None, nodes: int | None = None
    ) -> None:
        if level not in range(1, 11):
            raise ValueError(f"level must be from 1 to 10, not {level}")
        check_limits(seconds, nodes)
        self._seconds = seconds
        self._nodes = nodes
        most, self._error = _LEVELS.get(level, (nodes, 0.0))
        self._nodes_in_play = most if nodes is None or most is None else min(nodes, most)
        self._evaluator = Evaluator(shipped_network("classic"))
        self._tree = Tree(self._evaluator)

    @cached_property
    def _search(self) -> Search:
        """Its tables take megabytes, and only a game of two seats uses them."""
        return Search(self._evaluator)

    def start(self, seat: int, players: list[str], rules: Rules) -> None:
        """Loads the game's network, and makes its tables, before any clock runs."""
        shipped_network(network_name(rules, len(players)))
        if len(players) == 2:
            _ = self._search

    def choose(self, turn: Turn) -> Move:
        budget = Budget(self._seconds, self._nodes_in_play, turn.seconds)
        if turn.game.move_count() == 1:
            return turn.game.legal_moves()[0]
        if not self._error:
            return self.judge(turn.game, budget, 1)[0].line[0]
        moves = self.judge(turn.game, budget, turn.game.move_count())
        return max(moves, key=lambda move: turn.rng.gauss(move.lead, self._error)).line[0]

    def analyze(
        self, game: Game, *, seconds: float | None = None, nodes: int | None = None, count: int = 3
    ) -> list[Candidate]:
        """The best `count` moves, at full strength whatever the level."""
        if count < 1:
            raise ValueError(f"count must be at least 1, not {count}")
        if seconds is None and nodes is None:
            seconds, nodes = self._seconds, self._nodes
        budget = Budget(seconds, nodes, None)
        if not game.move_count():
            return []
        return [
            Candidate(it.line[0], it.lead, tuple(it.line), it.exact, win_chance(game, it))
            for it in self.judge(game, budget, count)
        ]

    def judge(self, game: Game, budget: Budget, count: int) -> list[Judgment]:
        """The best `count` moves, by the search and the network that suit the game."""
        network = shipped_network(network_name(game.rules, game.players))
        if game.players == 2:
            return rank(self._search, game, network, budget, count)
        return self._tree.rank(game, network, budget, count)
