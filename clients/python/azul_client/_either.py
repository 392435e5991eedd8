"""Lets one method serve both clients: it returns a value on one, and an awaitable on the other."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Coroutine
from typing import Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from google.protobuf.message import Message

from azul_client._link import Call

_P = ParamSpec("_P")
_T = TypeVar("_T")
_T_co = TypeVar("_T_co", covariant=True)


class Blocking:
    """Marks a class whose `@either` methods return their result."""


class Awaiting:
    """Marks a class whose `@either` methods must be awaited."""


class Calling(ABC):
    """What a group of `@either` methods needs of its client."""

    @abstractmethod
    def _perform(self, call: Call) -> Any:
        """The call's result, or on the asyncio client a coroutine that gives it."""

    def _call(self, request: Message, result: Callable[[Any], Any], **how: Any) -> Any:
        return self._perform(Call(request, result, **how))


def nothing(reply: object) -> None:
    """The result of a call whose reply holds nothing."""


class _Either(Protocol[_P, _T_co]):
    @overload
    def __get__(self, instance: Blocking, owner: Any) -> Callable[_P, _T_co]: ...

    @overload
    def __get__(
        self, instance: Awaiting, owner: Any
    ) -> Callable[_P, Coroutine[Any, Any, _T_co]]: ...


def either(method: Callable[Concatenate[Any, _P], _T]) -> _Either[_P, _T]:
    """Only tells the type checker. The method must end in `return ..._call(...)`, which is a
    coroutine function on the asyncio client."""
    return cast("_Either[_P, _T]", method)
