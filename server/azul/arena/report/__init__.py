"""What people read about a tournament."""
