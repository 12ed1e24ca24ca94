"""`ownhand import`."""

from pathlib import Path
from typing import Annotated

import typer

from ownhand.cli.reading import reads_data
from ownhand.datafiles.options import ReadOptions
from ownhand.errors import OwnhandError

INCOMPLETE = 3  # the exit status when somebody in the file is left without a template
RETRIES = 4  # more than a login's: nobody is waiting, and a busy service sheds bulk work first


@reads_data
def import_file(
    file: Annotated[Path, typer.Argument(help="A file of labelled samples, or a folder of such files or of prints.")],
    reading: ReadOptions,
    collection: Annotated[str, typer.Option(metavar="NAME", help="An admin key creates it if it is missing.")],
    url: Annotated[
        str | None, typer.Option("--url", metavar="URL", help="By default OWNHAND_URL, or else http://127.0.0.1:8000.")
    ] = None,
    key: Annotated[
        str | None, typer.Option("--key", metavar="KEY", help="An admin or enroll key. By default OWNHAND_KEY.")
    ] = None,
    input_name: Annotated[
        str | None, typer.Option("--input", metavar="NAME", help="The collection's name for the file's input.")
    ] = None,
    profile: Annotated[str | None, typer.Option(metavar="NAME", help="Enrol into this profile of each user.")] = None,
    # The default is as many requests of the largest size as one serving process will hold at once.
    jobs: Annotated[int, typer.Option(min=1, max=32, metavar="N", help="How many users to send at once.")] = 3,
    retrain: Annotated[bool, typer.Option(help="End by training the first users against the later ones.")] = True,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object, with every skipped row.")] = False,
) -> None:
    """Enrol everyone in a table or folder into a running service. Running it again changes nothing."""
    import json

    from rich.progress import MofNCompleteColumn

    from ownhand.cli.importer.retraining import retrain_if_worthwhile
    from ownhand.cli.importer.sending import Sender
    from ownhand.cli.importer.summary import Summary
    from ownhand.cli.importer.target import find_target
    from ownhand.cli.progress import progress_bars, waiting
    from ownhand.client import Client, ClientError
    from ownhand.datafiles.dataset import printable
    from ownhand.datafiles.reading import read_dataset

    try:
        with Client(url, key, retries=RETRIES) as client, progress_bars(MofNCompleteColumn()) as bars:
            target = find_target(client, collection, profile)  # first, to report a wrong URL or key before the wait
            with waiting(bars, "Reading"):
                dataset = read_dataset(file, reading)
            for note in dataset.notes:
                bars.console.print(printable(note), style="dim", soft_wrap=True)
            to_sample = target.prepare(dataset, input_name, is_order_given=bool(reading.features))
            outcomes = Sender(target, to_sample).send_all(dataset.people, jobs, bars)
            retrained = retrain_if_worthwhile(target, outcomes, bars) if retrain else 0
    except ClientError as error:
        raise OwnhandError(str(error)) from None

    summary = Summary(target, dataset, outcomes, retrained)
    print(json.dumps(summary.to_json(), indent=2) if as_json else "\n".join(map(printable, summary.lines())))
    if not summary.is_complete:
        raise typer.Exit(INCOMPLETE)
