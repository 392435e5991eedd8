"""What a tournament is: its file, its entrants and its plan."""
