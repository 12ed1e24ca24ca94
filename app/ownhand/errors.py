"""The root of the errors that are the caller's or the operator's to fix."""


class OwnhandError(Exception):
    """Its message names the cause in one line, and holds no sample, template or key."""
