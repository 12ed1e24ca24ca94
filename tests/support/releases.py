"""What each release stored. A folder named for a version holds its database, backup and templates."""

import gzip
import json
import sqlite3
from contextlib import closing
from functools import reduce
from operator import getitem
from pathlib import Path

from sqlalchemy import MetaData, insert

from ownhand.storage.migrate import migrate
from ownhand.storage.store import open_database

RELEASES = sorted(path.parent for path in (Path(__file__).parents[1] / "compatibility").glob("*/expected.json"))
FIRST_RELEASE = RELEASES[0]


def expected_of(release):
    return json.loads((release / "expected.json").read_text())


def field_of(reply, dotted_name):
    return reduce(getitem, dotted_name.split("."), reply)


def install_database(site, release):
    """Give the site the release's database, under that release's schema. PostgreSQL gets a copy of its rows."""
    site.settings["OWNHAND_MASTER_KEYS"] = expected_of(release)["master_key"]
    site.data_dir.mkdir()
    file = site.data_dir / "ownhand.db"
    file.write_bytes(gzip.decompress((release / "ownhand.db.gz").read_bytes()))
    if not site.database_url:
        return
    with closing(sqlite3.connect(file)) as source, closing(open_database(site.as_settings())) as database:
        source.row_factory = sqlite3.Row
        migrate(database, to=source.execute("SELECT * FROM alembic_version").fetchone()[0])
        with database.write() as session:
            (schema := MetaData()).reflect(session.connection())
            for table in schema.sorted_tables:
                if table.name != "alembic_version" and (rows := source.execute(f"SELECT * FROM {table}").fetchall()):
                    session.execute(insert(table), list(map(dict, rows)))
