from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from ownhand.service.startup import open_store
from ownhand.storage.tables import metadata


def test_the_migrations_build_the_tables_that_the_code_uses(site):
    with open_store(site.as_settings(), upgrade=True).database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
