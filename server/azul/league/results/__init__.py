"""What a league has told people, and never changes: gradings, finals and their corrections."""
