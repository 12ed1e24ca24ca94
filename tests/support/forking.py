"""Starting `ownhand` as a fork of a process that has done its imports, which take most of a second each time.

The fork is a real process, with its own environment, process group, files and signals, and its workers start as
usual. Tests of the imports themselves, of memory limits and of the manual's commands use a new interpreter.
"""

import gc
import multiprocessing
import os
import runpy
import signal
import subprocess
import sys

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        *("ownhand.cli.main", "ownhand.cli.server", "ownhand.cli.progress", "ownhand.api.app"),
        *("ownhand.service.lifecycle.backups", "ownhand.storage.postgresql.database", "ownhand.web.hosted.oidc"),
        *("alembic.command", "sqlalchemy.dialects.postgresql", "uvloop"),
        "pytest",  # multiprocessing loads the parent's main script in each fork
    ]
)


class Fork:
    """`ownhand` with these arguments, behind as much of `subprocess.Popen`'s interface as the tests use."""

    def __init__(self, arguments, environment, folder, out, log):
        self._process = _FORKS.Process(target=_main, args=(arguments, environment, folder, out, log))
        self._process.start()
        self.args, self.pid = arguments, self._process.pid

    @property
    def returncode(self):
        return self._process.exitcode

    def poll(self):
        return self.returncode

    def wait(self, timeout=None):
        self._process.join(timeout)
        if self.returncode is None:
            raise subprocess.TimeoutExpired(self.args, timeout)
        return self.returncode

    def send_signal(self, number):
        if self.returncode is None:
            os.kill(self.pid, number)

    def terminate(self):
        self.send_signal(signal.SIGTERM)


def _main(arguments, environment, folder, out, log):
    os.setsid()
    gc.freeze()  # a collection would touch, and so copy, every page that the fork shares
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for number, path in ((1, out), (2, log)):
        with path.open("w") as file:
            os.dup2(file.fileno(), number)
    sys.argv[1:] = arguments
    runpy.run_module("ownhand", run_name="__main__", alter_sys=True)
