"""`ownhand.client`, where the server isn't installed.

The server's distribution has the package `ownhand/client/`, which Python prefers to this module. The two distributions
share no file, so either can be installed or removed beside the other. That is why this folder has no `__init__.py`,
and why the server keeps its `py.typed` in `ownhand/client/`.
"""

from ownhand_client import *  # noqa: F403
from ownhand_client import __all__ as __all__
