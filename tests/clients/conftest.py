"""Runs each test against every client. `make -C clients build` builds their drivers first."""

import functools
import http.server
import os
import shutil
import threading
from pathlib import Path

import pytest

from azul.testing import ServerProcess
from tests.clients.driver import LANGUAGES, Driver, driver_command
from tests.clients.proxy import Proxy
from tests.clients.scenes import ADMIN_KEY


@pytest.fixture(scope="session")
def need():
    """Skips a test that lacks a program, except in CI, and returns the program's path."""

    def find(program):
        path = shutil.which(program)
        if path is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} not found")
        return path

    return find


@pytest.fixture(scope="session")
def need_language(need):
    """Skips a test of a language that `make` has left out."""
    built = os.environ.get("CLIENT_LANGUAGES", " ".join(LANGUAGES)).split()

    def check(language):
        if language not in built:
            pytest.skip(f"the {language} client was left out")

    return check


@pytest.fixture(scope="session")
def page(tmp_path_factory):
    """The origin of a site that is not the server's."""
    folder: Path = tmp_path_factory.mktemp("site")
    (folder / "index.html").write_text("<!doctype html><title>A frontend</title>")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), handler) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{site.server_port}"
        site.shutdown()


@pytest.fixture(scope="session")
def drivers(need, need_language, page):
    """Returns a client's driver, which is kept between tests since some are slow to start."""
    running = {}

    def get(name):
        need_language("typescript" if name == "browser" else name)
        if name in running and not running[name].idle:
            running.pop(name).close()
        if name not in running:
            arguments = [need("chromium"), page] if name == "browser" else []
            running[name] = Driver(name, [*driver_command(name), *arguments])
        return running[name]

    yield get
    for driver in running.values():
        driver.close()


@pytest.fixture(scope="session")
def server(page, tmp_path_factory):
    data = tmp_path_factory.mktemp("data")
    flags = ["--allow-origin", page, "--admin-key", ADMIN_KEY]
    with ServerProcess(*flags, data=data, http=True) as process:
        yield process


@pytest.fixture
def referee(server):
    """The Python client, which sets scenes and checks what came of them."""
    with server.client() as client:
        yield client


@pytest.fixture(params=[*LANGUAGES, "browser"])
def client(request, drivers, server):
    """The client under test, freshly connected."""
    return drivers(request.param).connect_to(server)


@pytest.fixture(params=LANGUAGES)
def native(request, drivers):
    """A client that speaks gRPC, not yet connected."""
    return drivers(request.param)


@pytest.fixture
def proxy(client, server):
    """Puts a connection that can break between the client and the server."""
    browser = client.name == "browser"
    with Proxy(server.http_address if browser else server.address) as between:
        client.connect(f"http://{between.address}" if browser else between.address)
        yield between


@pytest.fixture
def everyone(drivers):
    """The four clients that speak gRPC, not yet connected."""
    return [drivers(language) for language in LANGUAGES]
