"""`ownhand demo`."""

import os
import signal
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from ownhand.storage.store import Store

_SHUTDOWN_SECONDS = 5  # for a request in flight


def demo(
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 picks a free one.")] = 8001,
    host: Annotated[
        str | None, typer.Option(help="Also listen on this IPv4 address of your computer, for a phone on its network.")
    ] = None,
    simulate: Annotated[bool, typer.Option("--simulate", help="Run in the terminal, with simulated typists.")] = False,
) -> None:
    """Try it in a browser, on throwaway data."""
    _forget_settings()
    # Being stopped, or losing the terminal, must unwind as Ctrl-C does, or the data would stay on disk.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell starts background jobs with it ignored
    if simulate:
        _simulate()
    else:
        with suppress(KeyboardInterrupt):
            _serve(port, host)


def _serve(port: int, host: str | None) -> None:
    import uvicorn

    from ownhand.cli.server import listen, url_of
    from ownhand.web.demo.app import create_app
    from ownhand.web.pages import STATIC
    from ownhand.web.tour import site
    from ownhand.web.tour.app import with_tour

    if host == "0.0.0.0":
        raise typer.BadParameter(
            "Give the address that the phone will open, such as 192.168.1.20.", param_hint="--host"
        )
    listener, mail_listener = listen("127.0.0.1", port), listen("127.0.0.1", 0)
    outward = [] if host in (None, "127.0.0.1", "localhost") else [listen(str(host), listener.getsockname()[1])]
    hosted_page = {
        "public_url": url_of(listener),
        "site_name": site.NAME,
        "logo": STATIC / "tour" / "logo.svg",
        "smtp_url": url_of(mail_listener).replace("http", "smtp"),
        "mail_from": "login@example.com",
    }
    with _throwaway_store(**hosted_page) as store:
        app = with_tour(create_app(store, [one.getsockname()[0] for one in outward]), mail_listener)
        config = uvicorn.Config(
            app, lifespan="on", ws="none", log_config=None, timeout_graceful_shutdown=_SHUTDOWN_SECONDS
        )
        print(f"The demo is at {url_of(listener)}")
        print(f"  A whole login, with the hosted page and a mailed code: {url_of(listener)}/tour")
        for one in outward:
            print(f"  For a phone, and anyone else on that network: {url_of(one)}")
        print(f"  Ctrl-C stops it, and removes its data: {store.settings.data_dir}", flush=True)
        uvicorn.Server(config).run([listener, *outward])


def _simulate() -> None:
    import asyncio

    from ownhand.web.demo.terminal import simulate

    with _throwaway_store() as store:
        asyncio.run(simulate(store))


def _forget_settings() -> None:
    """Keep this process and its workers away from a real service's database, keys and metrics."""
    for name in list(os.environ):
        if name.upper().startswith(("OWNHAND_", "PROMETHEUS_")):
            del os.environ[name]


@contextmanager
def _throwaway_store(**more: Any) -> Iterator["Store"]:
    from ownhand.logs import configure_logs
    from ownhand.service.runtime.startup import open_store
    from ownhand.settings import Settings

    with tempfile.TemporaryDirectory(prefix="ownhand-demo-") as folder:
        settings = Settings(data_dir=Path(folder), trainers=1, log_level="warning", **more)
        configure_logs(settings.log_level)
        store = open_store(settings, upgrade=True)
        with closing(store.database):
            yield store
