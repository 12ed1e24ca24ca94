"""The entry point. Commands import what they need when they run, so that `--help` is instant."""

import io
import os
import sys
from typing import Annotated

import typer

from ownhand.cli import demo, evaluate, maintenance, serve
from ownhand.cli.credentials import clients, keys
from ownhand.cli.importer.command import import_file
from ownhand.errors import OwnhandError

app = typer.Typer(
    help="Biometric enrolment and verification, with one small neural network per user.",
    add_completion=False,
    pretty_exceptions_enable=False,  # they can print variables, and so keys
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command()(serve.serve)
app.command()(demo.demo)
app.command()(evaluate.evaluate)
app.command("import")(import_file)
app.add_typer(keys.app, name="keys")
app.add_typer(clients.app, name="clients")
for command in (maintenance.migrate, maintenance.rotate, maintenance.backup, maintenance.restore):
    app.command()(command)
app.command("erasures")(maintenance.list_erasures)


@app.callback(invoke_without_command=True)
def _without_command(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(metadata.version("ownhand"))
        raise typer.Exit
    if context.invoked_subcommand is None:
        print(context.get_help())


def main() -> None:
    # The matrices are small: more threads only slow them, and starve requests. Worker processes inherit this.
    for library in ("OPENBLAS", "OMP", "MKL"):
        os.environ.setdefault(f"{library}_NUM_THREADS", "1")
    os.environ.setdefault("VECLIB_MAXIMUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a terminal that isn't UTF-8 can't show every user's id
        sys.stdout.reconfigure(errors="replace")
    try:
        sys.exit(app(standalone_mode=False, prog_name="ownhand"))
    except typer.TyperException as error:
        _fail(error.format_message(), error.exit_code)
    except OwnhandError as error:
        _fail(str(error))
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}." if error.filename else str(error))
    except typer.Abort:
        _fail("Stopped.", 130)


def _fail(message: str, status: int = 1) -> None:
    print("ownhand:", " ".join(message.split()), file=sys.stderr)
    sys.exit(status)
