"""The first schema."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

ID = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
NAME = sa.Text().with_variant(sa.Text(collation="C"), "postgresql")


def upgrade() -> None:
    op.create_table(
        "api_keys",
        sa.Column("id", NAME, nullable=False),
        sa.Column("digest", sa.LargeBinary(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("scopes", sa.Text(), nullable=False),
        sa.Column("collections", sa.Text(), nullable=True),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("revoked_at", sa.Double(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="api_keys_pk"),
        sa.UniqueConstraint("digest", name="api_keys_digest_uq"),
    )
    op.create_table(
        "attempt_samples",
        sa.Column("attempt_id", NAME, nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("attempt_id", name="attempt_samples_pk"),
    )
    op.create_table(
        "audit",
        sa.Column("id", NAME, nullable=False),
        sa.Column("actor", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("collection", sa.Text(), nullable=True),
        sa.Column("user_id", sa.BigInteger(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="audit_pk"),
    )
    op.create_table(
        "collections",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("name", NAME, nullable=True),
        sa.Column("definition", sa.Text(), nullable=False),
        sa.Column("users", sa.BigInteger(), nullable=False),
        sa.Column("population_version", sa.BigInteger(), nullable=False),
        sa.Column("departed_version", sa.BigInteger(), nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="collections_pk"),
        sa.UniqueConstraint("name", name="collections_name_uq"),
    )
    op.create_table(
        "erasures",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("collection_id", sa.BigInteger(), nullable=True),
        sa.Column("erased_at", sa.Double(), nullable=False),
        sa.Column("settled", sa.Boolean(), nullable=False),
        sa.Column("wiped", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="erasures_pk"),
    )
    op.create_index("erasures_by_state", "erasures", ["wiped", "settled"])
    op.create_table(
        "master_keys",
        sa.Column("id", sa.LargeBinary(), nullable=False),
        sa.Column("state", sa.Text(), nullable=False),
        sa.Column("checked_at", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="master_keys_pk"),
    )
    op.create_table(
        "users",
        sa.Column("id", ID, autoincrement=False, nullable=False),
        sa.Column("collection_id", sa.BigInteger(), nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("seen_at", sa.Double(), nullable=False),
        sa.Column("rejects", sa.Integer(), nullable=False),
        sa.Column("rejected_at", sa.Double(), nullable=True),
        sa.Column("sealed", sa.LargeBinary(), nullable=True),
        sa.ForeignKeyConstraint(["collection_id"], ["collections.id"], name="users_collection_id_fk"),
        sa.PrimaryKeyConstraint("id", name="users_pk"),
    )
    op.create_index("users_by_idleness", "users", ["collection_id", "seen_at"])
    op.create_index("users_by_name", "users", ["collection_id", "name"], unique=True)
    op.create_table(
        "attempts",
        sa.Column("collection_id", sa.BigInteger(), nullable=False),
        sa.Column("id", NAME, nullable=False),
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("profile", sa.Text(), nullable=False),
        sa.Column("decision", sa.Text(), nullable=False),
        sa.Column("reason", sa.Text(), nullable=True),
        sa.Column("detail", sa.Text(), nullable=True),
        sa.Column("flaw", sa.Text(), nullable=True),
        sa.Column("score", sa.Double(), nullable=True),
        sa.Column("threshold", sa.Double(), nullable=False),
        sa.Column("calibrated", sa.Boolean(), nullable=False),
        sa.Column("template_version", sa.Integer(), nullable=True),
        sa.Column("reference", NAME, nullable=True),
        sa.Column("confirmed_at", sa.Double(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="attempts_user_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("collection_id", "id", name="attempts_pk"),
        sqlite_with_rowid=False,
    )
    op.create_index(
        "attempts_by_reference",
        "attempts",
        ["collection_id", "reference", "id"],
        sqlite_where=sa.text("reference IS NOT NULL"),
        postgresql_where=sa.text("reference IS NOT NULL"),
    )
    op.create_index("attempts_by_user", "attempts", ["user_id", "id"])
    op.create_table(
        "parts",
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("part", NAME, nullable=False),
        sa.Column("profile", NAME, nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="parts_user_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "part", "profile", name="parts_pk"),
    )
    op.create_table(
        "profiles",
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("name", NAME, nullable=False),
        sa.Column("collection_id", sa.BigInteger(), nullable=False),
        sa.Column("revision", sa.BigInteger(), nullable=False),
        sa.Column("samples", sa.Integer(), nullable=False),
        sa.Column("samples_needed", sa.Integer(), nullable=False),
        sa.Column("template_version", sa.Integer(), nullable=False),
        sa.Column("shape", sa.Text(), nullable=True),
        sa.Column("trained_at", sa.Double(), nullable=True),
        sa.Column("population_size", sa.Integer(), nullable=True),
        sa.Column("population_version", sa.BigInteger(), nullable=True),
        sa.Column("population_end", sa.BigInteger(), nullable=True),
        sa.Column("priority", sa.Integer(), nullable=True),
        sa.Column("due_at", sa.Double(), nullable=True),
        sa.Column("ticket", sa.BigInteger(), nullable=True),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="profiles_user_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "name", name="profiles_pk"),
    )
    op.create_index("profiles_by_population_size", "profiles", ["collection_id", "population_size"])
    op.create_index(
        "profiles_enrolled",
        "profiles",
        ["collection_id", "user_id", "population_end"],
        sqlite_where=sa.text("population_end IS NOT NULL"),
        postgresql_where=sa.text("population_end IS NOT NULL"),
    )
    op.create_index(
        "profiles_queued",
        "profiles",
        ["priority", "due_at", "collection_id"],
        sqlite_where=sa.text("due_at IS NOT NULL"),
        postgresql_where=sa.text("due_at IS NOT NULL"),
    )
    op.create_table(
        "replies",
        sa.Column("user_id", sa.BigInteger(), nullable=False),
        sa.Column("key", NAME, nullable=False),
        sa.Column("created_at", sa.Double(), nullable=False),
        sa.Column("sealed", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["user_id"], ["users.id"], name="replies_user_id_fk", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("user_id", "key", name="replies_pk"),
    )
    op.create_index("replies_by_age", "replies", ["created_at"])
