"""Adds the client's source, which is kept with the server's, as the package `ownhand_client`."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class AddSource(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if not Path(self.root, "ownhand_client").exists():  # an unpacked source archive has it already
            build_data["force_include"]["../../app/ownhand/client"] = "ownhand_client"
