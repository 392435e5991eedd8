"""A player's losses as one web page that needs no other file. page.html.j2 lays it out."""

from base64 import b64encode
from importlib.resources import files

import jinja2

from azul.coach.losses import KINDS, Summary
from azul.drawing import render_svg
from azul.rules import Game, Move, describe_move


def summary_page(summary: Summary) -> str:
    source = files("azul.coach").joinpath("page.html.j2").read_text("utf-8")
    page = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined).from_string(source)
    return page.render(summary=summary, kinds=KINDS, picture=_picture, sentence=_sentence)


def _picture(position: str, move: Move) -> str:
    svg = render_svg(Game.from_position(position), move)
    return f"data:image/svg+xml;base64,{b64encode(svg.encode()).decode()}"


def _sentence(position: str, move: Move) -> str:
    return describe_move(Game.from_position(position), move)
