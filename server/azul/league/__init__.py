"""A standing league: entrants hand in bots, and a ladder rates them."""
