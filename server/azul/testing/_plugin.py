"""The pytest fixtures, which pytest finds through the entry point `pytest11`."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

import pytest

from azul.testing._process import ServerProcess

if TYPE_CHECKING:
    from azul_client import Client


@pytest.fixture(scope="session")
def azul_server() -> Iterator[ServerProcess]:
    """An Azul server in test mode and in memory, shared by all tests. See its `address`."""
    with ServerProcess(http=True) as server:
        yield server


@pytest.fixture
def azul_client(azul_server: ServerProcess) -> Iterator["Client"]:
    """An `azul_client.Client` for `azul_server`."""
    with azul_server.client() as client:
        yield client


@pytest.fixture
def start_azul_server() -> Iterator[Callable[..., ServerProcess]]:
    """Starts servers of this test's own, with the arguments of `azul.testing.ServerProcess`."""
    with ExitStack() as servers:

        def start(*flags: object, **options: Any) -> ServerProcess:
            return servers.enter_context(ServerProcess(*flags, **options))

        yield start
