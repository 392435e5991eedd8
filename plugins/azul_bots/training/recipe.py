"""The generations of self-play that make the shipped weights."""

from dataclasses import dataclass

from azul_bots.training.selfplay import Effort, Variant

# What each network plays. A variant that is listed twice gets twice the games.
VARIANTS: dict[str, list[Variant]] = {
    "classic": [(2, "official")],
    "table": [
        *[(3, "official"), (4, "official")] * 9,
        (3, "discards=bag"),
        (4, "floor=forced"),
    ],
    "house": [*[(2, "house")] * 9, (2, "unfinished=return"), (3, "house"), (4, "house")],
    "gray": [
        *[(2, "gray")] * 11,
        *[(3, "gray"), (4, "gray")] * 2,
        (2, "house wall=gray"),
        (3, "house wall=gray"),
    ],
    **{
        wall: [
            *[(2, f"wall={wall}")] * 10,
            *[(2, f"wall={wall} factories=special"), (3, f"wall={wall}"), (4, f"wall={wall}")] * 2,
            (2, f"house wall={wall}"),
        ]
        for wall in ("mosaic1", "mosaic2")
    },
}
# The network of which each other starts as a copy.
PARENTS = {
    "table": "classic",
    "house": "classic",
    "gray": "classic",
    "mosaic1": "gray",
    "mosaic2": "gray",
}
QUICK = Effort(depth=12, nodes=25)
CAREFUL = Effort(depth=20, nodes=40)


@dataclass(frozen=True)
class Generation:
    """Plays games with a network as it stands, and then goes on training it.

    A network starts from a copy of its parent, or from random weights if it has none.
    """

    network: str
    games: int
    effort: Effort
    trust: float  # see `selfplay.play`
    rate: float  # of learning
    window: int  # how many of this network's generations it learns from
    share: float = 0.3  # of the positions of the earlier ones

    @property
    def variants(self) -> list[Variant]:
        return VARIANTS[self.network]


def _first_steps() -> list[Generation]:
    return [
        Generation("classic", games, QUICK, trust, rate, window)
        for games, trust, rate, window in [
            (300, 0.9, 0.008, 1),
            (400, 0.9, 0.008, 1),
            (500, 0.85, 0.008, 1),
            (600, 0.85, 0.007, 1),
            (800, 0.8, 0.006, 1),
            (1000, 0.8, 0.006, 2),
            (1200, 0.8, 0.005, 2),
            (1500, 0.8, 0.005, 2),
            (2000, 0.8, 0.004, 3),
            (2000, 0.8, 0.004, 3),
            (2500, 0.8, 0.003, 3),
        ]
    ]


def _branch(network: str) -> list[Generation]:
    """Small generations, which soon turn a copy of another network to other rules or seats."""
    return [
        Generation(network, games, QUICK, 0.8, 0.005, window)
        for games, window in [(300, 1), (400, 1), (500, 2), (700, 2), (1000, 3)]
    ]


def _lap(rate: float, window: int) -> list[Generation]:
    return [
        Generation("classic", 4000, CAREFUL, 0.8, rate, window),
        Generation("table", 2000, CAREFUL, 0.75, rate, window),
        Generation("gray", 2000, CAREFUL, 0.8, rate, window),
        Generation("house", 2000, CAREFUL, 0.8, rate, window),
    ]


def _refinement(network: str, games: int, rate: float) -> Generation:
    """By now much of the error is luck that was learned. Less trust and a low rate let in less."""
    return Generation(network, games, CAREFUL, 0.6, rate, 3)


def _polish(
    network: str, games: int, count: int, rate: float = 0.0014, fall: float = 0.001
) -> list[Generation]:
    """Refinements whose rate falls evenly, by `fall` in all. Larger ones can bear a higher rate."""
    return [_refinement(network, games, rate - fall * at / (count - 1)) for at in range(count)]


RECIPE = [
    *_first_steps(),
    *_branch("table"),
    *_branch("gray"),
    *_branch("house"),
    *_lap(0.003, 4),
    *_lap(0.003, 4),
    *_lap(0.003, 5),
    *_lap(0.0025, 6),
    _refinement("classic", 6000, 0.0016),
    _refinement("house", 4000, 0.0016),
    _refinement("gray", 1500, 0.0016),
    _refinement("classic", 6000, 0.0014),
    _refinement("house", 4000, 0.0014),
    _refinement("gray", 1500, 0.0014),
    _refinement("classic", 6000, 0.0012),
    _refinement("classic", 6000, 0.001),
    _refinement("house", 4000, 0.001),
    _refinement("classic", 6000, 0.0009),
    _refinement("gray", 2000, 0.0008),
    _refinement("classic", 6000, 0.0008),
    _refinement("house", 4000, 0.0007),
    _refinement("table", 2000, 0.001),
    _refinement("classic", 6000, 0.0007),
    _refinement("classic", 6000, 0.0006),
    *_polish("table", 6000, 12),
    *_polish("house", 6000, 8),
    *_polish("gray", 4000, 5),
    *_polish("classic", 20_000, 12, rate=0.002, fall=0.0016),
    *_polish("house", 16_000, 8, rate=0.002, fall=0.0016),
    *_polish("classic", 40_000, 10, rate=0.002, fall=0.0016),
    *_branch("mosaic1"),
    *_branch("mosaic2"),
    *_polish("mosaic1", 4000, 4, rate=0.002, fall=0.0016),
    *_polish("mosaic2", 4000, 4, rate=0.002, fall=0.0016),
    *_polish("table", 20_000, 10, rate=0.0018, fall=0.0016),
]
