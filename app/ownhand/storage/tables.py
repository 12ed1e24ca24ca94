"""The schema. Times are seconds since the epoch, and a column named `sealed` is encrypted."""

import secrets

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

metadata = MetaData(
    naming_convention={
        "pk": "%(table_name)s_pk",
        "fk": "%(table_name)s_%(column_0_name)s_fk",
        "uq": "%(table_name)s_%(column_0_N_name)s_uq",
    }
)

Id = BigInteger().with_variant(Integer, "sqlite")  # INTEGER makes it SQLite's row id
Name = Text().with_variant(Text(collation="C"), "postgresql")  # the same order in both databases

ID_SPACE = 2**63


def new_id() -> int:
    """Ids are random: they survive a move between databases, are never reused, and say nothing of their owner."""
    return secrets.randbelow(ID_SPACE)


def _of_user(*, primary_key: bool) -> Column[int]:
    owner = ForeignKey("users.id", ondelete="CASCADE")
    return Column("user_id", BigInteger, owner, nullable=False, primary_key=primary_key)


master_keys = Table(
    "master_keys",
    metadata,
    Column("id", LargeBinary, primary_key=True),  # a digest of the key
    Column("state", Text, nullable=False),  # see storage/master_keys.py
    Column("checked_at", Double, nullable=False),  # rewritten by /readyz, to show that the database takes writes
)

api_keys = Table(
    "api_keys",
    metadata,
    Column("id", Name, primary_key=True),
    Column("digest", LargeBinary, nullable=False, unique=True),
    Column("name", Text, nullable=False),
    Column("scopes", Text, nullable=False),  # separated by spaces
    Column("collections", Text),  # separated by spaces; null for all
    Column("created_at", Double, nullable=False),
    Column("revoked_at", Double),
)

collections = Table(
    "collections",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("name", Name, unique=True),  # null while it is being erased
    Column("definition", Text, nullable=False),  # JSON
    Column("users", BigInteger, nullable=False),
    Column("population_version", BigInteger, nullable=False),  # rises with each change that training would see
    Column("departed_version", BigInteger, nullable=False),  # its value at the latest erasure
    Column("created_at", Double, nullable=False),
)

users = Table(
    "users",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),
    Column("collection_id", BigInteger, ForeignKey("collections.id"), nullable=False),
    Column("name", Name, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("seen_at", Double, nullable=False),  # to the hour, so that few verifies rewrite its index
    Column("rejects", Integer, nullable=False),  # consecutive
    Column("rejected_at", Double),
    Column("sealed", LargeBinary),  # traces of the latest attempts
    Index("users_by_name", "collection_id", "name", unique=True),
    Index("users_by_idleness", "collection_id", "seen_at"),
)

profiles = Table(
    "profiles",
    metadata,
    _of_user(primary_key=True),
    Column("name", Name, primary_key=True),
    Column("collection_id", BigInteger, nullable=False),
    Column("revision", BigInteger, nullable=False),  # a new random number whenever its window changes
    Column("samples", Integer, nullable=False),  # 0 after a reset
    Column("samples_needed", Integer, nullable=False),
    Column("template_version", Integer, nullable=False),  # never goes back, not even at a reset
    # The next five describe the template, and are null without one.
    Column("shape", Text),  # JSON
    Column("trained_at", Double),
    Column("population_size", Integer),
    Column("population_version", BigInteger),
    Column("population_end", BigInteger),  # see storage/population.py
    # The next three are its place in the training queue.
    Column("priority", Integer),
    Column("due_at", Double),
    Column("ticket", BigInteger),
    Index(
        "profiles_enrolled",
        "collection_id",
        "user_id",
        "population_end",
        sqlite_where=text("population_end IS NOT NULL"),
        postgresql_where=text("population_end IS NOT NULL"),
    ),
    Index("profiles_by_population_size", "collection_id", "population_size"),
    Index(
        "profiles_queued",
        "priority",
        "due_at",
        "collection_id",
        sqlite_where=text("due_at IS NOT NULL"),
        postgresql_where=text("due_at IS NOT NULL"),
    ),
)

parts = Table(
    "parts",
    metadata,
    _of_user(primary_key=True),
    Column("part", Name, primary_key=True),  # template, window, excerpt or traces
    Column("profile", Name, primary_key=True),
    Column("sealed", LargeBinary, nullable=False),
)

attempts = Table(
    "attempts",
    metadata,
    Column("collection_id", BigInteger, primary_key=True),
    Column("id", Name, primary_key=True),  # sorts by time
    _of_user(primary_key=False),
    Column("profile", Text, nullable=False),
    Column("decision", Text, nullable=False),
    Column("reason", Text),
    Column("detail", Text),
    Column("flaw", Text),  # why the sample can't be learned from, whatever the decision
    Column("score", Double),
    Column("threshold", Double, nullable=False),
    Column("calibrated", Boolean, nullable=False),
    Column("template_version", Integer),
    Column("reference", Name),
    Column("confirmed_at", Double),
    Index("attempts_by_user", "user_id", "id"),
    Index(
        "attempts_by_reference",
        "collection_id",
        "reference",
        "id",
        sqlite_where=text("reference IS NOT NULL"),
        postgresql_where=text("reference IS NOT NULL"),
    ),
    sqlite_with_rowid=False,
)

# Rows live for minutes. Erasure finds them through `attempts`, which spares every verify an index on `user_id`.
attempt_samples = Table(
    "attempt_samples",
    metadata,
    Column("attempt_id", Name, primary_key=True),
    Column("user_id", BigInteger, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
)

replies = Table(
    "replies",
    metadata,
    _of_user(primary_key=True),
    Column("key", Name, primary_key=True),  # a digest of the Idempotency-Key
    Column("created_at", Double, nullable=False),
    Column("sealed", LargeBinary, nullable=False),
    Index("replies_by_age", "created_at"),
)

erasures = Table(
    "erasures",
    metadata,
    Column("id", Id, primary_key=True, autoincrement=False),  # of the user or collection, and all that is left of them
    Column("collection_id", BigInteger),
    Column("erased_at", Double, nullable=False),
    Column("settled", Boolean, nullable=False),  # the templates trained against them are queued
    Column("wiped", Boolean, nullable=False),  # after that, no byte of them is left in SQLite's files
    Index("erasures_by_state", "wiped", "settled"),
)

audit = Table(
    "audit",
    metadata,
    Column("id", Name, primary_key=True),  # sorts by time
    Column("actor", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("collection", Text),
    Column("user_id", BigInteger),  # not the name, which must not outlive an erasure
    Column("detail", Text),
)
