"""Makes the champion's weights from self-play: `python -m azul_bots.training`."""
