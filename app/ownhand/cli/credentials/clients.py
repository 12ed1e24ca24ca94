"""`ownhand clients`."""

from pathlib import Path
from typing import Annotated

import typer

from ownhand.cli.credentials.common import AsJson, day, open_or_create_store, print_records, validated
from ownhand.errors import OwnhandError

app = typer.Typer(help="Register, list and revoke OpenID Connect clients.")


@app.command()
def create(
    collection: Annotated[str, typer.Option(help="Whose users it can have checked.")],
    redirect_uri: Annotated[list[str], typer.Option(help="Its exact callback address. Repeat it for several.")],
    name: Annotated[str, typer.Option(help="To know it by.")] = "",
    allow_login_hint: Annotated[
        bool, typer.Option("--allow-login-hint", help="Take a plain login_hint as the user's id and e-mail address.")
    ] = False,
    jwks: Annotated[Path | None, typer.Option(help="A file with the public keys of its signed requests.")] = None,
) -> None:
    """Register a client, and print its id and, this once, its secret."""
    from pydantic_core import from_json

    from ownhand.service.oidc import clients
    from ownhand.storage.rows.audit import COMMAND_LINE

    try:
        public_keys = from_json(jwks.read_text(encoding="utf-8-sig")) if jwks else None
    except ValueError:
        raise OwnhandError(f"{jwks} isn't JSON in UTF-8.") from None
    request = validated(
        clients.ClientRequest,
        name=name,
        collection=collection,
        redirect_uris=redirect_uri,
        allow_login_hint=allow_login_hint,
        jwks=public_keys,
    )
    with open_or_create_store().database.write() as session:
        made = clients.create(session, COMMAND_LINE, request)
    print(f"client_id={made.client_id}\nclient_secret={made.client_secret}")


@app.command("list")
def list_clients(as_json: AsJson = False) -> None:
    """List the clients. Their secrets aren't stored."""
    from ownhand.service.oidc import clients

    with open_or_create_store().database.read() as session:
        records = clients.every(session)
    print_records(
        records,
        as_json,
        {
            "id": lambda client: client.client_id,
            "name": lambda client: client.name,
            "collection": lambda client: client.collection,
            "redirect addresses": lambda client: "\n".join(client.redirect_uris),
            "plain hint": lambda client: "yes" if client.allow_login_hint else "no",
            "revoked": lambda client: day(client.revoked_at),
        },
    )


@app.command()
def revoke(client_id: Annotated[str, typer.Argument(metavar="ID", help="As `clients list` shows it.")]) -> None:
    """Revoke a client, on every replica at once."""
    from ownhand.service.oidc import clients
    from ownhand.storage.rows.audit import COMMAND_LINE

    with open_or_create_store().database.write() as session:
        clients.revoke(session, COMMAND_LINE, client_id)
    print("Revoked.")


@app.command()
def rotate_signing_keys(
    revoke: Annotated[bool, typer.Option("--revoke", help="Withdraw all present keys, as after a leak.")] = False,
) -> None:
    """Sign ID tokens with the next key. It also happens by itself every 90 days."""
    from ownhand.service.oidc import signing_keys
    from ownhand.storage.rows.audit import COMMAND_LINE

    keys = signing_keys.rotate(open_or_create_store(), COMMAND_LINE, revoke=revoke)
    print(f"ID tokens are now signed with key {keys.imported().signing.kid}.")
