"""A proxy on loopback, in front of a real service, that misbehaves as it is told."""

import contextlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

import httpx

LOSE = "pass the request on, and hang up without the reply"
STALL = "pass the request on, and never reply"
PASS = "behave"


class Canned(NamedTuple):
    """A reply of the proxy's own. The service sees nothing."""

    status: int
    body: bytes = b"<html>Something went wrong</html>"
    headers: tuple = ()


class Seen(NamedTuple):
    method: str
    path: str
    headers: dict
    body: bytes


class Proxy(ThreadingHTTPServer):
    """`script` says what to do with each of the next requests whose path ends with `only`."""

    def __init__(self, upstream):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream = httpx.Client(base_url=upstream, trust_env=False, verify=False, timeout=120)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.seen, self.only = [], [], ""
        self.closing = threading.Event()
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self.closing.set()
        self.shutdown()
        self.server_close()
        self.upstream.close()


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        proxy, action = self.server, PASS
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if self.path.endswith(proxy.only):
            proxy.seen.append(Seen(self.command, self.path, dict(self.headers), body))
            with contextlib.suppress(IndexError):
                action = proxy.script.pop(0)
        if not isinstance(action, Canned):
            reply = proxy.upstream.request(self.command, self.path, content=body, headers=dict(self.headers))
            if action == STALL:
                proxy.closing.wait()
            if action != PASS:
                return
            action = Canned(reply.status_code, reply.content)
        self.send_response(action.status)
        for header in (*action.headers, ("Content-Length", len(action.body))):
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(action.body)

    do_GET = do_PUT = do_POST = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass
