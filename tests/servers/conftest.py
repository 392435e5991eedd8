from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.servers.support import ADMIN_KEY
from tests.service.conftest import unruly_env  # noqa: F401 (a fixture)


@pytest.fixture
def start_servers(start_azul_server, database_url):
    """Starts several servers at the same moment, on a database that is still empty."""

    def start(count, *flags, database=database_url, **options):
        def one(_):
            options.setdefault("test_mode", False)
            return start_azul_server("--admin-key", ADMIN_KEY, *flags, database=database, **options)

        with ThreadPoolExecutor(count) as threads:
            return list(threads.map(one, range(count)))

    return start
