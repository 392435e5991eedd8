"""Who takes part: entrants, their members, and the rosters that bring them."""
