"""`ownhand keys` and `ownhand clients`. They work on the database itself, with no key or running service."""
