"""What training gains over the plain matcher that a network starts as, and how much of that the hidden layer gives."""

from collections.abc import Iterator
from pathlib import Path

from benchmarks.accuracy.protocols import PROTOCOLS, bench_of
from benchmarks.accuracy.tables import figure
from ownhand.evaluation.matchers.network import NetworkMatcher
from ownhand.matching.settings import NetworkChoice

HEADINGS = ["Input", "Protocol", "Untrained", "No hidden layer", "Default", "Errors removed", "By the hidden layer"]
HEADINGS += ["Pooled, untrained", "Pooled, default"]
NETWORKS = NetworkChoice(max_steps=1, learning_rate=1e-9), NetworkChoice(hidden=[]), None
TRIED = {
    "A shared phrase": ["cmu-ten", "cmu-first-ten", "two-ways"],
    "An own password": ["own-password"],
    "Free text": ["free-text", "essays"],
    "Raw features": ["gait", "mouse"],
    "Embeddings": ["faces-dlib", "voices"],
    "Fingerprints": ["finger-records"],
}


def rows(data: Path) -> Iterator[list[str]]:
    for kind, names in TRIED.items():
        for name in names:
            protocol = PROTOCOLS[name](data)
            bench = bench_of(protocol.inputs)
            found = bench.run(protocol.trials, [NetworkMatcher(bench, network) for network in NETWORKS])
            start, linear, default = eers = [results.eer().value for results in found]
            shares = (start - default) / start, (linear - default) / start
            pooled = (figure(results.pooled_eer().value) for results in found[::2])
            yield [kind, name, *map(figure, eers), *(str(round(100 * share)) for share in shares), *pooled]
