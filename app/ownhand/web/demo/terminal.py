"""The demo in a terminal, with simulated typists."""

import numpy as np
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from ownhand.inputs.keys.events import KeyEvent
from ownhand.service.application import running
from ownhand.service.verification.verdicts import Verdict
from ownhand.storage.store import Store
from ownhand.web.demo.exercises import PHRASE, TYPINGS
from ownhand.web.demo.walkthrough import Walkthrough

_TURNS = ("owner", "owner", "owner", "friend", "friend", "friend", "owner")


class SimulatedTypist:
    """Has a pace, a habit for each key of the phrase, and some unsteadiness. The same seed types the same."""

    def __init__(self, seed: int) -> None:
        self._rng = rng = np.random.default_rng(seed)
        self._holds = 95 * rng.lognormal(0, 0.2) * rng.lognormal(0, 0.2, len(PHRASE))
        self._gaps = 170 * rng.lognormal(0, 0.25) * rng.lognormal(0, 0.35, len(PHRASE))

    def type(self) -> list[KeyEvent]:
        downs = np.cumsum(self._gaps * self._rng.lognormal(0, 0.16, len(PHRASE)))
        ups = downs + self._holds * self._rng.lognormal(0, 0.12, len(PHRASE))
        presses = zip(PHRASE, downs.tolist(), ups.tolist(), strict=True)
        return [{"key": key, "down": down, "up": up} for key, down, up in presses]


async def simulate(store: Store) -> None:
    console = Console(highlight=False)
    console.print("[bold]Simulated typists.[/] The service is real, but the timings are made up,")
    console.print("so this shows how ownhand works and not how accurate it is.\n")
    typists = {"owner": SimulatedTypist(1), "friend": SimulatedTypist(2)}
    async with running(store) as runtime:
        walkthrough = await Walkthrough.begin(runtime, "typing")
        console.print(f'The simulated owner types "{PHRASE}" {TYPINGS} times.')
        for _ in range(TYPINGS):
            progress = await walkthrough.learn({"typing": typists["owner"].type()})
            status = f"{progress.needed} to go" if progress.needed else "enrolled"
            console.print(f"  [cyan]{'#' * progress.learned}[/]{'.' * progress.needed}  {status}")

        console.print("\nThey try it, hand the keyboard to a simulated friend, and take it back.\n")
        numbers = (Column(heading, justify="right") for heading in ("score", "threshold"))
        table = Table("typist", *numbers, "decision", box=None, padding=(0, 0, 0, 2))
        for name in _TURNS:
            trial = await walkthrough.judge({"typing": typists[name].type()})
            table.add_row(f"simulated {name}", *_cells(trial.verdict))
    console.print(table)
    console.print("\nA real login asks for a one-time code whenever the typing isn't accepted.")
    console.print("Typing rhythm is an added signal beside a password, not a factor by itself.")


def _cells(verdict: Verdict) -> tuple[str, str, Text]:
    decision, reason, score = verdict["decision"], verdict["reason"], verdict["score"]
    outcome = Text(f"{decision} ({reason})" if reason else decision, "green" if decision == "accept" else "red")
    return "" if score is None else f"{score:.2f}", f"{verdict['threshold']:.2f}", outcome
