"""A connection outside the pool, for one job that never stops."""

from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any

from azul.store.postgres.database import IDLE_SECONDS, Connection, store_errors


class OwnConnection:
    """It can listen for notifications, and a statement costs it half of what one from the pool
    does. It runs one statement at a time, and connects anew after a failure."""

    def __init__(self, connect: Callable[[], Awaitable[Connection]]) -> None:
        self._connect = connect
        self._connection: Connection = None
        self._used_at = 0.0
        self.is_busy = False

    async def fetch(self, sql: str, *values: object) -> list[Any]:
        self.is_busy = True
        try:
            with store_errors():
                is_fresh = (
                    self._connection is not None and monotonic() - self._used_at < IDLE_SECONDS
                )
                if not is_fresh or self._connection.is_closed():
                    self.close()
                    self._connection = await self._connect()
                records: list[Any] = await self._connection.fetch(sql, *values)
        except BaseException:
            self.close()
            raise
        finally:
            self.is_busy, self._used_at = False, monotonic()
        return records

    def close(self) -> None:
        if self._connection is not None:
            self._connection.terminate()
            self._connection = None
