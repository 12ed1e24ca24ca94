"""What can go wrong with what is stored."""

from ownhand.errors import OwnhandError


class Unavailable(OwnhandError):
    """The database is down, full or too busy. Trying again later can help."""


class Damaged(OwnhandError):
    """A stored value fails its integrity check: it was altered, or belongs somewhere else."""


class WrongMasterKey(OwnhandError):
    """Something stored needs a master key that this process wasn't given."""


class UnknownKey(WrongMasterKey):
    """A sealed value names a key that this process lacks: either the process is outdated, or the name is damaged."""
