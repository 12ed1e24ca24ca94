import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, closing

import pytest

from ownhand.client import AsyncClient, Client
from tests.client.proxy import Proxy
from tests.support.people import VECTOR
from tests.support.server import ADMIN_KEY, Site


class Awaited:
    """An `AsyncClient` driven to the end of each call, so that one test serves both clients."""

    def __init__(self, *arguments, **options):
        self._client, self._runner = AsyncClient(*arguments, **options), asyncio.Runner()

    def __getattr__(self, name):
        async def finish(pending):
            return [item async for item in pending] if isinstance(pending, AsyncIterator) else await pending

        return lambda *args, **kwargs: self._runner.run(finish(getattr(self._client, name)(*args, **kwargs)))

    def close(self):
        self.aclose()
        self._runner.close()


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """The client knows only HTTP, so one database is enough."""
    with closing(Site(tmp_path_factory.mktemp("site"))) as site:
        yield site.serve()


@pytest.fixture(params=[Client, Awaited], ids=["sync", "async"])
def connect(request):
    with ExitStack() as stack:
        yield lambda url, key=ADMIN_KEY, **options: stack.enter_context(closing(request.param(url, key, **options)))


@pytest.fixture
def client(connect, server):
    return connect(server.url)


@pytest.fixture
def name(server):
    """A new collection of vectors."""
    return server.collection(VECTOR).name


@pytest.fixture
def proxy(server):
    with closing(Proxy(server.url)) as made:
        yield made
