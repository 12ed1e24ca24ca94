"""The `ownhand` command."""
