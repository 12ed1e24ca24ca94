"""`evaluate` and `import`, on a file of the usual size and on one ten times that."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.speed.common import Setup, Tables, seconds_of, table
from tests.support.server import ADMIN_KEY, Site, ok


def measure(setup: Setup) -> Tables:
    with setup.site() as site:
        yield "commands", table(["File", "`evaluate`, s", "`import`, s"], _rows(site, setup.data))


def _rows(site: Site, data: Path) -> Iterator[list]:
    """The larger file is the smaller with its people repeated under other names."""
    server = site.serve()
    header, *rows = (data / "keystroke/cmu.csv").read_text().splitlines()
    for copies in (1, 10):
        file = site.folder / f"{copies}.csv"
        file.write_text("\n".join([header, *(f"c{copy}{row}" for copy in range(copies) for row in rows)]))
        importing = ("import", file, "--collection", f"import{copies}", "--url", server.url, "--key", ADMIN_KEY)
        evaluating = seconds_of(site, "evaluate", file, "--report", site.folder / "report.html")
        yield [f"{len(rows) * copies:,} typings", evaluating, seconds_of(site, *importing)]
        ok(server.http.delete(f"/v1/collections/import{copies}?force=true"))
