"""Running the application under uvicorn."""

import gc
import os
import signal
import socket
import tempfile

import uvicorn
from starlette.types import ASGIApp
from uvicorn.supervisors import Multiprocess

from ownhand.cli.connections import KEEP_ALIVE_SECONDS, GuardedProtocol
from ownhand.errors import OwnhandError
from ownhand.logs import configure_logs
from ownhand.settings import load_settings

SHUTDOWN_SECONDS = 30  # for requests in flight at SIGTERM


def listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=2048)
    except OSError as error:
        cause = (error.strerror or str(error)).partition(" (")[0]
        raise OwnhandError(f"Can't listen on {host} port {port}: {cause}. Choose another with --port.") from None


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


def application() -> ASGIApp:
    """Build the application in a serving process."""
    from ownhand.api.app import create_app
    from ownhand.storage.store import Store
    from ownhand.web import pages

    settings = load_settings()
    configure_logs(settings.log_level)
    routers = [pages.router]
    if settings.public_url:
        from ownhand.web.hosted import oidc, page

        routers += [page.router, oidc.router]
    app = create_app(Store(settings), routers)
    gc.freeze()  # what is loaded by now stays, so collections needn't walk it during a verify
    gc.set_threshold(10_000)  # a batch of verifies holds many objects, and makes no cycles
    return app


def run(listener: socket.socket, workers: int) -> None:
    config = uvicorn.Config(
        f"{__name__}:application",
        factory=True,
        workers=workers,
        lifespan="on",
        http=GuardedProtocol,
        ws="none",
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        timeout_keep_alive=KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    if workers == 1:
        # uvicorn raises the signal again once it has shut down. As an exception, it would wait for any hung query.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        uvicorn.Server(config).run([listener])
        return
    with tempfile.TemporaryDirectory(prefix="ownhand-metrics-") as folder:
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        Multiprocess(config, sockets=[listener]).run()
