"""How sure a share of successes is."""

from math import sqrt

from azul.stats.sprt import Z_95


def share_interval(successes: int, tries: int) -> tuple[float, float]:
    """Wilson's 95% interval."""
    middle = successes + Z_95**2 / 2
    reach = Z_95 * sqrt(successes * (tries - successes) / tries + Z_95**2 / 4)
    weight = tries + Z_95**2
    return max(0.0, (middle - reach) / weight), min(1.0, (middle + reach) / weight)
