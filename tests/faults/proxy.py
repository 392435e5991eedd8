"""A loopback proxy whose connections can be cut. It balances them over one or more ports."""

import asyncio
from collections import deque
from contextlib import suppress


class Proxy:
    def __init__(self, *ports):
        self._ports = deque(ports)
        self._connections = {}  # in the order made, so that a seed picks the same ones
        self._deaf = set()
        self._tasks = set()

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._connect, "127.0.0.1", 0)
        self.port = self._server.sockets[0].getsockname()[1]
        self.address = f"127.0.0.1:{self.port}"
        return self

    async def __aexit__(self, *error):
        self._server.close()
        self._abort(list(self._connections))
        await asyncio.gather(*self._tasks)

    async def cut(self, rng):
        """Cuts about half of the connections, and returns how many.

        For a moment first, they lose what the server says: so calls take effect unanswered.
        """
        chosen = [writers for writers in self._connections if rng.random() < 0.5]
        self._deaf.update(client for client, _ in chosen)
        await asyncio.sleep(rng.uniform(0, 0.05))
        self._abort(chosen)
        self._deaf.clear()
        return len(chosen)

    def _abort(self, connections):
        for writers in connections:
            for writer in writers:
                writer.transport.abort()

    async def _connect(self, from_client, client):
        self._tasks.add(task := asyncio.current_task())
        task.add_done_callback(self._tasks.discard)
        self._ports.rotate()
        for port in list(self._ports):
            with suppress(OSError):
                from_server, server = await asyncio.open_connection("127.0.0.1", port)
                break
        else:
            client.transport.abort()
            return
        self._connections[client, server] = None
        await asyncio.gather(self._pump(from_client, server), self._pump(from_server, client))
        del self._connections[client, server]

    async def _pump(self, reader, writer):
        with suppress(OSError):
            while self._server.is_serving() and (data := await reader.read(1 << 16)):
                if writer not in self._deaf:
                    writer.write(data)
                    await writer.drain()
        writer.transport.abort()
