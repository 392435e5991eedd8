"""Games as rows to train on, one for each move. See docs/bots/training.md."""
