"""Reads a stream ahead of its consumer, and hands over all that has arrived as one list.

While the function given to `play_many` thinks, more turns arrive. Taking them together keeps its
batches large. When a stream ends, its last list is handed over before its error is raised.
"""

import asyncio
import threading
from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

import grpc


class Gathered:
    """Stands in for a stream of `grpc`."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._arrived: list[Any] = []
        self._ended = False
        self._error: grpc.RpcError | None = None
        self._news = threading.Condition()
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __iter__(self) -> Iterator[list[Any]]:
        while True:
            with self._news:
                self._news.wait_for(lambda: self._arrived or self._ended)
                arrived, self._arrived = self._arrived, []
            if not arrived:
                break
            yield arrived
        if self._error is not None:
            raise self._error

    def cancel(self) -> None:
        with suppress(ValueError):  # an interceptor's generator can't be closed while it is read
            self._stream.cancel()
            self._reader.join()

    def _read(self) -> None:
        try:
            for message in self._stream:
                with self._news:
                    self._arrived.append(message)
                    self._news.notify()
        except grpc.RpcError as error:
            self._error = error
        finally:
            with self._news:
                self._ended = True
                self._news.notify()


class AsyncGathered:
    """Stands in for a stream of `grpc.aio`."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._arrived: list[Any] = []
        self._news = asyncio.Event()
        self._reader = asyncio.create_task(self._read())
        self._reader.add_done_callback(lambda _: self._news.set())

    async def __aiter__(self) -> AsyncIterator[list[Any]]:
        while self._arrived or not self._reader.done():
            if self._arrived:
                arrived, self._arrived = self._arrived, []
                yield arrived
            else:
                self._news.clear()
                await self._news.wait()
        if (error := self._reader.result()) is not None:
            raise error

    def cancel(self) -> None:
        self._reader.cancel()
        self._stream.cancel()

    async def _read(self) -> grpc.RpcError | None:
        try:
            async for message in self._stream:
                self._arrived.append(message)
                self._news.set()
        except grpc.RpcError as error:
            return error
        return None
