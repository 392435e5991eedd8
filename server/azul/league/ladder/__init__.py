"""The games: who plays whom, what is kept of them, and the ratings that follow."""
