import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

from sqlalchemy import URL, event

from ownhand.storage.checkpoints import catch_up, empty_log
from ownhand.storage.database import Database

MEGABYTE = 2**20


def database_in(folder):
    database = Database(URL.create("sqlite", database=str(folder / "db")))
    with database.write() as connection:
        connection.exec_driver_sql("CREATE TABLE things (thing BLOB)")
    return database


def add_a_megabyte(database):
    with database.write() as connection:
        connection.exec_driver_sql(f"INSERT INTO things VALUES (randomblob({MEGABYTE}))")


def test_the_log_starts_over_once_it_has_been_copied(tmp_path):
    database = database_in(tmp_path)
    for _ in range(30):
        add_a_megabyte(database)
        catch_up(database)
    assert (tmp_path / "db").stat().st_size >= 30 * MEGABYTE
    assert (tmp_path / "db-wal").stat().st_size < 2 * MEGABYTE


def test_the_log_cannot_start_over_while_a_pass_begins(tmp_path):
    """Most releases of SQLite lose commits if it does."""
    database, kept_out = database_in(tmp_path), []
    for _ in range(5):
        add_a_megabyte(database)

    @event.listens_for(database.engine, "before_cursor_execute")
    def start_over(_connection, _cursor, statement, *_):
        if "wal_checkpoint" in statement:
            with closing(sqlite3.connect(tmp_path / "db", timeout=0)) as other:
                kept_out.append(other.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0])

    catch_up(database)
    assert kept_out[0]


def test_checkpoints_wait_for_each_other(tmp_path):
    database = database_in(tmp_path)
    other_process = Database(database.engine.url)
    with ThreadPoolExecutor(1) as pool:
        for _ in range(20):
            add_a_megabyte(database)
            beside = pool.submit(catch_up, other_process)
            assert empty_log(database)
            beside.result()
            assert (tmp_path / "db-wal").stat().st_size == 0
