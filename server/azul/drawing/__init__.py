"""A position as a picture. `azul.rules.render_text` gives the same in words."""

from azul.drawing._picture import render_svg

__all__ = ["render_svg"]
