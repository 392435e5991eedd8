"""The terms on which a match is played."""

from dataclasses import dataclass, field

from azul.match.clock import NO_CLOCK, Clock
from azul.rules import Game, Rules


@dataclass(frozen=True, slots=True)
class Settings:
    """What is fixed when a match is created. A position overrides rules and first player."""

    players: int
    secret: bytes = field(repr=False)
    rules: Rules = field(default_factory=Rules)
    first_player: int = 0
    clock: Clock = NO_CLOCK
    position: str | None = None
    deals: tuple[tuple[str, ...], ...] = ()  # the first deals, in place of the secret's
    warnings: int = 0  # how many late or illegal moves a seat may make before one forfeits
    first_move_seconds: float = 0.0  # a person with no move by then has the match called off

    def new_game(self) -> Game:
        """The game before the log's first entry. It waits for each deal, so holds no secret."""
        if self.position is not None:
            return Game.from_position(self.position)
        return Game(
            self.players, rules=self.rules, first_player=self.first_player, manual_deals=True
        )

    def __reduce__(self) -> tuple[object, ...]:
        # Several times quicker than a frozen dataclass's own way, and a tournament sends millions.
        fields = self.players, self.secret, self.rules, self.first_player, self.clock, self.position
        return Settings, (*fields, self.deals, self.warnings, self.first_move_seconds)
