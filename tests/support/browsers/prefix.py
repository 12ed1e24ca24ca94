"""A reverse proxy that serves a site under a path prefix, and can hold a form's response back."""

import threading
from contextlib import contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PREFIX = "/some/prefix"


class _Handler(BaseHTTPRequestHandler):
    def relay(self):
        if not self.path.startswith(f"{PREFIX}/"):
            self.server.strays.append(self.path)
            return self.send_error(404)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        barrier = self.server.barrier if self.command == "POST" else None
        upstream = HTTPConnection(self.server.upstream)
        upstream.request(self.command, self.path.removeprefix(PREFIX), body, dict(self.headers))
        if barrier:
            barrier.wait()
        with upstream.getresponse() as reply, suppress(ConnectionError):
            self.send_response_only(reply.status)
            for name, value in reply.getheaders():
                if name.lower() != "transfer-encoding":
                    self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.read())
        return upstream.close()

    do_GET = do_POST = do_DELETE = relay  # noqa: N815

    def log_message(self, *_):
        pass


class _Proxy(ThreadingHTTPServer):
    def __init__(self, url):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.upstream, self.url = urlsplit(url).netloc, f"http://127.0.0.1:{self.server_port}{PREFIX}"
        self.strays, self.barrier = [], None

    @contextmanager
    def expecting_a_repeat(self):
        """Answer no POST until a second one has come, as when the server is slower than a double click."""
        self.barrier = threading.Barrier(2, timeout=30)
        yield
        self.barrier = None


@contextmanager
def serving(server):
    threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
    with server:
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def under_prefix(url):
    """Fail if a page asks for anything outside the prefix. The icon is the browser's own idea."""
    with serving(_Proxy(url)) as proxy:
        yield proxy
    assert set(proxy.strays) <= {"/favicon.ico"}
