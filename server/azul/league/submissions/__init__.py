"""What entrants hand in: versions, their builds and their checks."""
