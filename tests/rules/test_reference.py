"""Compiled classes lose their docstrings, so the manual must name everything."""

import dataclasses
import enum
import re
from pathlib import Path

import pytest

from azul import rules

DOCS = Path(__file__).parents[2] / "docs"


def named_in(page):
    """The words of a page's `code spans`. Its examples explain nothing, and don't count."""
    prose = re.sub("```.*?```", "", (DOCS / page).read_text(encoding="utf-8"), flags=re.DOTALL)
    return set(re.findall(r"\w+", " ".join(re.findall("`([^`]*)`", prose))))


def members(value):
    if not isinstance(value, type) or issubclass(value, Exception):
        return set()
    if issubclass(value, enum.Enum):
        return set(value.__members__)
    fields = dataclasses.fields(value) if dataclasses.is_dataclass(value) else ()
    return {name for name in [*dir(value), *(f.name for f in fields)] if name[0] != "_"}


@pytest.mark.parametrize("name", rules.__all__)
def test_the_python_reference_names_every_public_name_and_member(name):
    assert {name, *members(getattr(rules, name))} - named_in("reference/python.md") == set()


def test_the_rules_page_lists_exactly_the_reasons_for_a_refusal():
    source = "".join(path.read_text("utf-8") for path in Path(rules.__file__).parent.glob("*.py"))
    reasons = set(re.findall(r'Move\(\s*"([A-Z_]+)"', source))
    assert reasons == {
        word for word in named_in("playing/rules.md") if re.fullmatch("[A-Z]+_[A-Z_]+", word)
    }
