"""The two clients. They differ only in how they wait."""

from collections.abc import AsyncIterator, Iterator
from typing import Generic, Self, TypeVar

import httpx
import tenacity

from .calls import Call
from .exchange import Exchange
from .operations import Operations
from .pending import Pending
from .results import Page
from .settings import RETRIES, SLOW_TIMEOUT, TIMEOUT, Settings

T = TypeVar("T")
Http = TypeVar("Http", httpx.Client, httpx.AsyncClient)


class _Connected(Operations, Generic[Http]):
    _http_class: type[Http]

    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        timeout: float = TIMEOUT,
        slow_timeout: float = SLOW_TIMEOUT,
        retries: int = RETRIES,
        http: Http | None = None,
    ) -> None:
        """`url` and `key` default to OWNHAND_URL and OWNHAND_KEY.

        Timeouts are seconds, for each try. `slow_timeout` is for calls that train, erase or search.
        `http` is an httpx client of your own, as for mutual TLS. It stays yours to close.
        """
        self._settings = Settings(url, key, timeout, slow_timeout, retries)
        self._owns_http = http is None
        self._http: Http = http or self._http_class(trust_env=self._settings.is_remote)

    @property
    def url(self) -> str:
        return self._settings.url

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.url!r})"


class Client(_Connected[httpx.Client]):
    """Calls an ownhand service. Make one and keep it: it holds connections open, and threads can share it."""

    _http_class = httpx.Client

    def close(self) -> None:
        if self._owns_http:
            self._http.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _make(self, call: Call[T]) -> T:
        exchange = Exchange(call, self._settings, self._http)
        result: T = tenacity.Retrying(**exchange.policy)(self._try, exchange)
        return result

    def _try(self, exchange: Exchange[T]) -> T:
        with exchange.sending():
            reply = self._http.send(exchange.request, follow_redirects=False)
        return exchange.outcome(reply)

    def _iterate(self, call: Call[Page[T]]) -> Iterator[T]:
        while True:
            page = self._make(call)
            yield from page.items
            if page.next_cursor is None:
                return
            call = call.at(page.next_cursor)


class AsyncClient(_Connected[httpx.AsyncClient]):
    """`Client`, for `await` and `async for`."""

    _http_class = httpx.AsyncClient

    async def aclose(self) -> None:
        if self._owns_http:
            await self._http.aclose()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    def _make(self, call: Call[T]) -> Pending[T]:
        exchange = Exchange(call, self._settings, self._http)
        return Pending(tenacity.AsyncRetrying(**exchange.policy)(self._try, exchange))

    async def _try(self, exchange: Exchange[T]) -> T:
        with exchange.sending():
            reply = await self._http.send(exchange.request, follow_redirects=False)
        return exchange.outcome(reply)

    async def _iterate(self, call: Call[Page[T]]) -> AsyncIterator[T]:
        while True:
            page = await self._make(call)
            for item in page.items:
                yield item
            if page.next_cursor is None:
                return
            call = call.at(page.next_cursor)
