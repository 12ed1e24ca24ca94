import random
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

from sqlalchemy import URL

from ownhand.storage.checkpoints import empty_log
from ownhand.storage.database import Database
from ownhand.storage.wiping import wipe


def contents(path):
    """Another process reads it, since closing the file here would drop SQLite's locks."""
    script = "import sys, pathlib; [sys.stdout.buffer.write(pathlib.Path(name).read_bytes()) for name in sys.argv[1:]]"
    return subprocess.run([sys.executable, "-c", script, path, f"{path}-wal"], capture_output=True, check=True).stdout


def test_wiping_beside_a_writer_clears_stray_copies_and_harms_nothing(tmp_path):
    path, rng, held = tmp_path / "test.db", random.Random(1), {}
    database, writer = (Database(URL.create("sqlite", database=str(path))) for _ in range(2))
    with database.write() as connection:
        connection.exec_driver_sql("CREATE TABLE rows (id INTEGER PRIMARY KEY, name TEXT UNIQUE, body BLOB)")

    def add(count):
        with writer.write() as connection:
            for _ in range(count):
                row = (rng.getrandbits(60), rng.randbytes(12).hex(), rng.randbytes(rng.choice([50, 300, 900, 6000])))
                connection.exec_driver_sql("INSERT INTO rows VALUES (?, ?, ?)", row)
                held[row[0]] = row

    add(3000)
    gone = [held.pop(row_id) for row_id in list(held)[::2]]
    with writer.write() as connection:
        connection.exec_driver_sql("DELETE FROM rows WHERE id = ?", [row[:1] for row in gone])
    assert empty_log(database)
    before = contents(path)
    strays = [name.encode() for _, name, _ in gone if name.encode() in before]
    assert strays, "This SQLite leaves no stray copies, so the test shows nothing."

    done = threading.Event()

    def keep_writing():
        while not done.wait(0.002) and len(held) < 20_000:
            add(5)

    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(keep_writing)
        wiped = [wipe(database) for _ in range(20)]
        done.set()
        writing.result()
    add(500)
    after = contents(path)
    assert any(wiped)
    assert [name for name in strays if name in after] == []
    with database.read() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
        assert {row[0]: tuple(row) for row in connection.exec_driver_sql("SELECT * FROM rows")} == held


def test_a_file_with_pointer_maps_is_left_alone(tmp_path):
    database = Database(URL.create("sqlite", database=str(tmp_path / "test.db")))
    with database.connect() as connection:
        for statement in ("PRAGMA auto_vacuum = INCREMENTAL", "VACUUM", "CREATE TABLE rows (body BLOB)"):
            connection.exec_driver_sql(statement)
    with database.write() as connection:
        connection.exec_driver_sql("INSERT INTO rows VALUES (randomblob(?))", [(1500,), (1500,), (9000,)] * 2000)
    assert wipe(database)
    with Database(database.engine.url).read() as connection:
        assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"
