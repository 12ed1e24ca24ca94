"""Measure first logins, untidy typing, touch, signatures and watched sessions."""

from benchmarks.accuracy.tables import measure_tables
from benchmarks.conditions import everyday_typing, first_logins, selection, signatures, touch, watching

TABLES = {
    "first-logins": first_logins.table,
    "untidy-typing": everyday_typing.untidy,
    "missing-timings": everyday_typing.missing,
    "free-text": everyday_typing.free_text,
    "replays": everyday_typing.fakes,
    "touch-devices": touch.devices,
    "touch-fakes": touch.fakes,
    "signatures": signatures.table,
    "watching": watching.table,
    "zones": watching.zones,
    "selection": selection.table,
}

if __name__ == "__main__":
    measure_tables(__doc__, "design/conditions.md", TABLES)
