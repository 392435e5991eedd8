import pytest

from tests.league.support import League
from tests.players.conftest import sandbox  # noqa: F401 (a fixture)


@pytest.fixture
def league(tmp_path, sandbox):  # noqa: F811
    with League(tmp_path / "cup") as made:
        yield made
