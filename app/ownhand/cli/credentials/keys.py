"""`ownhand keys`."""

from typing import Annotated

import typer

from ownhand.cli.credentials.common import AsJson, day, open_or_create_store, print_records, validated

app = typer.Typer(help="Make, list and revoke API keys.")


@app.command()
def create(
    scope: Annotated[
        list[str], typer.Option(help="admin, enroll, verify, erase or metrics. Repeat it, or use commas.")
    ],
    name: Annotated[str, typer.Option(help="To know it by.")] = "",
    collection: Annotated[list[str] | None, typer.Option(help="Limit it to these collections.")] = None,
) -> None:
    """Make a key and print it, this once."""
    from ownhand.service.administration import keys
    from ownhand.storage.rows.audit import COMMAND_LINE

    collections = _split(collection) if collection else None
    request = validated(keys.KeyRequest, name=name, scopes=_split(scope), collections=collections)
    with open_or_create_store().database.write() as session:
        made = keys.create(session, COMMAND_LINE, request)
    print(made.key)


@app.command("list")
def list_keys(as_json: AsJson = False) -> None:
    """List the keys. Their secrets aren't stored."""
    from ownhand.service.administration import keys

    with open_or_create_store().database.read() as session:
        records = keys.every(session)
    print_records(
        records,
        as_json,
        {
            "id": lambda key: key.id,
            "name": lambda key: key.name,
            "scopes": lambda key: " ".join(key.scopes),
            "collections": lambda key: " ".join(key.collections or ["all"]),
            "created": lambda key: day(key.created_at),
            "revoked": lambda key: day(key.revoked_at),
        },
    )


@app.command()
def revoke(key_id: Annotated[str, typer.Argument(metavar="ID", help="As `keys list` shows it.")]) -> None:
    """Revoke a key, on every replica at once."""
    from ownhand.service.administration import keys
    from ownhand.storage.rows.audit import COMMAND_LINE

    with open_or_create_store().database.write() as session:
        keys.revoke(session, COMMAND_LINE, key_id)
    print("Revoked.")


@app.command()
def master() -> None:
    """Print a new random master key, for OWNHAND_MASTER_KEYS. Nothing is stored."""
    from ownhand.storage.encryption.cipher import new_master_key

    print(new_master_key())


def _split(options: list[str]) -> list[str]:
    return [part.strip() for option in options for part in option.split(",")]
