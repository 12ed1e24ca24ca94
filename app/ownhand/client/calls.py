"""A call as data, so that it is described once and either client can make it."""

from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import Any, Concatenate, Generic, ParamSpec, Protocol, Self, TypeVar, cast, overload

from .errors import NotFound
from .results import Page

P = ParamSpec("P")
T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)


@dataclass(frozen=True, slots=True)
class Call(Generic[T]):
    method: str
    path: str
    read: Callable[[bytes], T]
    query: Mapping[str, object] = field(default_factory=dict)
    body: object = field(default=None, repr=False)
    idempotency_key: str | None = None
    slow: bool = False
    """It may wait for training, or for work that grows with what is stored."""
    repeatable: bool = True
    """It may be sent again when nobody knows whether it was carried out."""
    done_if: type[NotFound] | None = None
    """The refusal by which a repeat shows that an earlier try was carried out."""
    read_repeat: Callable[[bytes], T] | None = None
    """Reads the reply to a repeat, where that means something else."""

    def at(self, cursor: str) -> Self:
        return replace(self, query={**self.query, "cursor": cursor})


class Blocking(Protocol):
    """A client whose calls return their results."""

    def close(self) -> None: ...


class Awaiting(Protocol):
    """A client whose calls are awaited."""

    async def aclose(self) -> None: ...


class Single(Protocol[P, T_co]):
    """How type checkers see a method: its result depends on the client that it is taken from."""

    @overload
    def __get__(self, client: Blocking, owner: type, /) -> Callable[P, T_co]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type, /) -> Callable[P, Coroutine[Any, Any, T_co]]: ...


class Paged(Protocol[P, T_co]):
    @overload
    def __get__(self, client: Blocking, owner: type, /) -> Callable[P, Iterator[T_co]]: ...
    @overload
    def __get__(self, client: Awaiting, owner: type, /) -> Callable[P, AsyncIterator[T_co]]: ...


def single(describe: Callable[Concatenate[Any, P], Call[T]]) -> Single[P, T]:
    """Turn a method that describes a call into one that makes it."""

    @wraps(describe)
    def method(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return client._make(describe(client, *args, **kwargs))

    return cast(Single[P, T], method)


def paged(describe: Callable[Concatenate[Any, P], Call[Page[T]]]) -> Paged[P, T]:
    """Turn a method that describes the call for a first page into one that iterates over the items of all."""

    @wraps(describe)
    def method(client: Any, /, *args: P.args, **kwargs: P.kwargs) -> Any:
        return client._iterate(describe(client, *args, **kwargs))

    return cast(Paged[P, T], method)
