"""What the commands for keys and for clients share."""

import sys
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer

if TYPE_CHECKING:
    from pydantic import BaseModel

    from ownhand.storage.store import Store

Model = TypeVar("Model", bound="BaseModel")

AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON array.")]


def open_or_create_store() -> "Store":
    from ownhand.service.runtime.startup import prepare
    from ownhand.settings import load_settings
    from ownhand.storage.migrate import schema_of
    from ownhand.storage.store import Store

    store = Store(load_settings())
    is_new = schema_of(store.database) is None
    prepare(store, upgrade=is_new)
    if is_new:
        print(f"Set up a new database: {store.database.name}", file=sys.stderr)
    return store


def validated(model: type[Model], **fields: Any) -> Model:
    """Check options as the API checks a body, with the same messages."""
    from pydantic import ValidationError

    from ownhand.service.validation import first_error

    try:
        return model.model_validate(fields)
    except ValidationError as error:
        raise first_error(error) from None


def print_records(records: Sequence[Model], as_json: bool, columns: Mapping[str, Callable[[Model], str]]) -> None:
    """`columns` maps each heading to what gives its cell. An id is never wrapped, so that it can be copied."""
    from pydantic_core import to_json
    from rich.console import Console
    from rich.table import Column, Table

    if as_json:
        print(to_json(records).decode())
        return
    table = Table(*(Column(heading, overflow="fold", no_wrap=heading == "id") for heading in columns), box=None)
    for record in records:
        table.add_row(*(cell(record) for cell in columns.values()))
    Console(markup=False, emoji=False, highlight=False).print(table)


def day(at: datetime | None) -> str:
    return f"{at:%Y-%m-%d}" if at else ""
