import asyncio
import inspect
import threading

import pytest

from azul_client import AsyncClient, AsyncSeat, Client


class Awaited:
    """An asyncio client or seat behind blocking calls, so that one test checks both clients."""

    def __init__(self, target, loop):
        self._target, self._loop = target, loop

    def __getattr__(self, name):
        value = getattr(self._target, name)
        if not callable(value):
            return value
        if name == "play_many":
            return lambda seats, choose, **k: self._wait(
                value(seats, lambda turns: asyncio.to_thread(choose, turns), **k)
            )
        if name == "play":  # the test's function may block on this very loop
            return lambda choose, **k: self._wait(
                value(lambda t: asyncio.to_thread(choose, t), **k)
            )
        return lambda *args, **kwargs: self._wrap(value(*args, **kwargs))

    def _wait(self, awaitable):
        async def wait():
            return await awaitable

        return asyncio.run_coroutine_threadsafe(wait(), self._loop).result()

    def _wrap(self, value):
        if inspect.isasyncgen(value):
            return iter(lambda: self._wait(anext(value, None)), None)
        value = self._wait(value) if inspect.isawaitable(value) else value
        return Awaited(value, self._loop) if isinstance(value, AsyncSeat) else value


@pytest.fixture(params=["blocking", "asyncio"])
def connect(request):
    """Makes clients of one kind, and closes them."""
    loop = asyncio.new_event_loop()
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    clients = []

    def connect(address, **options):
        if request.param == "blocking":
            clients.append(Client(address, **options))
        else:
            clients.append(Awaited(AsyncClient(address, **options), loop))
        return clients[-1]

    yield connect
    for client in clients:
        client.close()
    asyncio.run_coroutine_threadsafe(loop.shutdown_asyncgens(), loop).result()
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
    loop.close()


@pytest.fixture
def client(connect, azul_server):
    return connect(azul_server.address)
