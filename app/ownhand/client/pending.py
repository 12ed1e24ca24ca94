"""What an asynchronous call gives until it is awaited."""

from collections.abc import Coroutine, Generator
from typing import Any, NoReturn, TypeVar

T = TypeVar("T")


class Pending(Coroutine[Any, Any, T]):
    """A coroutine that isn't true. A plain one is, so `if client.verify(…):` without `await` would let anybody in."""

    def __init__(self, coroutine: Coroutine[Any, Any, T]) -> None:
        self._coroutine = coroutine

    def __bool__(self) -> NoReturn:
        raise TypeError("This call hasn't been made yet. Write `await` before it.")

    def __await__(self) -> Generator[Any, None, T]:
        return self._coroutine.__await__()

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *error: Any) -> Any:
        return self._coroutine.throw(*error)

    def close(self) -> None:
        self._coroutine.close()
