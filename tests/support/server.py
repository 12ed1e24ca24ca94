"""Real `ownhand` processes on a real database."""

import contextlib
import os
import re
import signal
import subprocess
import sys
import time
import uuid
from pathlib import Path
from urllib.parse import quote

import httpx
import psutil
import sqlalchemy

from ownhand.settings import Settings
from ownhand.storage.encryption.cipher import new_master_key
from tests.support.forking import Fork

ADMIN_KEY = "an-admin-key-for-the-tests-only"
OWNHAND = (sys.executable, "-m", "ownhand")


def wait_for(condition, seconds=60, what="the condition"):
    """Give the condition's first true value."""
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what}."
        time.sleep(0.03)
    return found


class Site:
    """A data folder and a database, which any number of servers and commands share."""

    def __init__(self, folder, database_url=None):
        self.folder = Path(folder)
        self.data_dir = self.folder / "data"
        self.database_url = database_url
        self.settings = {"OWNHAND_DATA_DIR": str(self.data_dir), "OWNHAND_ADMIN_KEY": ADMIN_KEY}
        if database_url:
            self.settings |= {"OWNHAND_DATABASE_URL": database_url, "OWNHAND_MASTER_KEYS": new_master_key()}
        self.servers = []

    def environment(self, **overrides):
        """An override of None unsets the variable."""
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("OWNHAND_")}
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)  # compiling anew would double the time of each start
        return {name: value for name, value in (inherited | self.settings | overrides).items() if value is not None}

    def run(self, *arguments, command=None, **overrides):
        with contextlib.closing(self._start(arguments, command, overrides)) as started:
            return subprocess.CompletedProcess(arguments, started.process.wait(600), started.output, started.log)

    def serve(self, *arguments, wait=True, command=None, **overrides):
        server = self._start(("serve", "--port", 0, *arguments), command, overrides)
        self.servers.append(server)
        return server.wait_until_ready() if wait else server

    def _start(self, arguments, command, overrides):
        """Tests get a fork, unless they give a `command` such as OWNHAND. Benchmarks always get a new interpreter."""
        is_fork = command is None and "PYTEST_VERSION" in os.environ
        program = () if is_fork else command or OWNHAND
        return Server([*program, *map(str, arguments)], self.environment(**overrides), self.folder, is_fork=is_fork)

    def sql(self, statement, **values):
        """Run one statement behind the service's back."""
        url = (self.database_url or f"sqlite:///{self.data_dir}/ownhand.db").replace(
            "postgresql:", "postgresql+psycopg:"
        )
        with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
            result = connection.execute(sqlalchemy.text(statement), values)
            return result.all() if result.returns_rows else result.rowcount

    def user_id(self, collection, user):
        query = (
            "SELECT u.id FROM users u JOIN collections c ON c.id = u.collection_id WHERE c.name = :c AND u.name = :u"
        )
        return self.sql(query, c=collection.name, u=user)[0].id

    def as_settings(self):
        return Settings(**{name.removeprefix("OWNHAND_").lower(): value for name, value in self.settings.items()})

    def close(self):
        for server in self.servers:
            server.close()


class Server:
    def __init__(self, command, environment, folder, *, is_fork=False):
        folder.mkdir(parents=True, exist_ok=True)
        self._out, self._log = (folder / f"{uuid.uuid4().hex}.{ending}" for ending in ("out", "log"))
        with self._out.open("w") as out, self._log.open("w") as log:
            if is_fork:
                self.process = Fork(command, environment, folder, self._out, self._log)
            else:
                self.process = subprocess.Popen(
                    command, env=environment, cwd=folder, stdout=out, stderr=log, start_new_session=True
                )
        self.url = self.http = None
        self._clients = []

    def wait_until_ready(self):
        def announced():
            assert self.process.poll() is None, self.log
            return re.search(r"http://\S+", self.output)

        self.url = wait_for(announced, what="the server's address")[0]
        self.http = self.client(ADMIN_KEY)
        assert self.http.get("/healthz").status_code == 200
        return self

    def client(self, key):
        headers = {"Authorization": f"Bearer {key}"} if key else {}
        client = httpx.Client(base_url=self.url, headers=headers, timeout=120, trust_env=False, verify=False)
        self._clients.append(client)
        return client

    def collection(self, inputs, name=None, **settings):
        """Make a collection, by default under a new name."""
        made = Collection(self.http, name or f"c{uuid.uuid4().hex[:12]}")
        ok(made.put(inputs=inputs, **settings))
        return made

    @property
    def output(self):
        return self._out.read_text()

    @property
    def log(self):
        return self._log.read_text()

    def workers(self):
        """List the other living processes of its group."""
        found = []
        for process in psutil.process_iter(["status"]):
            with contextlib.suppress(ProcessLookupError):
                if os.getpgid(process.pid) == self.process.pid != process.pid and process.info["status"] != "zombie":
                    found.append(process)
        return found

    def stop(self):
        self.process.terminate()
        self.process.wait(60)

    def kill(self):
        """Kill it and its workers, with no warning."""
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.send_signal(signal.SIGKILL)  # a fork that has only just begun has no group yet
        self.process.wait()

    def close(self):
        self.kill()
        for client in self._clients:
            client.close()


def ok(reply):
    assert reply.is_success, f"{reply.status_code} {reply.text[:500]}"
    return reply.json() if reply.content else None


def failure(done):
    """Check that a command failed with one line, and give it."""
    assert done.returncode != 0, done.stdout
    assert len(done.stderr.splitlines()) == 1, done.stderr
    return done.stderr


def refused(reply, status, code):
    """Check a problem document, and give it."""
    assert (reply.status_code, reply.json().get("code")) == (status, code), reply.text
    assert reply.headers["content-type"] == "application/problem+json"
    return reply.json()


class Collection:
    """Calls on one collection. `put`, `get`, `post` and `delete` give the reply, and the others its checked body."""

    def __init__(self, http, name):
        self.http, self.name, self.path = http, name, f"/v1/collections/{name}"

    def through(self, http):
        """Give the same collection as seen by another client: another key, or another replica."""
        return Collection(http, self.name)

    def put(self, **fields):
        return self.http.put(self.path, json=fields)

    def get(self, path="", **query):
        return self.http.get(self.path + path, params=query)

    def post(self, path, body=None, **options):
        return self.http.post(self.path + path, json=body, **options)

    def delete(self, path="", **query):
        return self.http.delete(self.path + path, params=query)

    def state(self, user, **query):
        return ok(self.get(_user(user), **query))

    def enrol(self, user, samples, **fields):
        return ok(self.post(f"{_user(user)}/samples", {"samples": samples, **fields}))

    def verify(self, user, sample, **fields):
        return ok(self.post(f"{_user(user)}/verify", {"sample": sample, **fields}))

    def auto(self, user, sample, **fields):
        return ok(self.post(f"{_user(user)}/auto", {"sample": sample, **fields}))

    def watch(self, user, session, samples, **fields):
        return ok(self.post(f"{_user(user)}/watch", {"session": session, "samples": samples, **fields}))

    def confirm(self, user, verdict):
        return ok(self.post(f"{_user(user)}/attempts/{verdict['attempt_id']}/confirm"))

    def scores(self, user, samples, **fields):
        return ok(self.post(f"{_user(user)}/score", {"samples": samples, **fields}))["scores"]

    def attempts(self, **query):
        return ok(self.get("/attempts", **query))["items"]

    def settle(self, seconds=60):
        """Wait for background training to finish."""
        wait_for(lambda: ok(self.get())["templates_pending"] == 0, seconds, "the training queue to empty")


def _user(name):
    return f"/users/{quote(name, safe='')}"
