"""Measures accuracy under particular conditions, for docs/design/conditions.md."""
