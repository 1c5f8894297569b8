"""`egress=blackhole`: a Compose file that points the hosts which serve the fix at nothing."""

from __future__ import annotations

import json
import re
from typing import TYPE_CHECKING

from .. import ecosystems

if TYPE_CHECKING:
    from ..bootstrap.workshop import Workshop

# The verifier uses the agent's Compose file, and this variable takes its network away.
OFFLINE_VARIABLE = "MERGEMINE_NETWORK"
_FORGES = [
    *(f"{prefix}github.com" for prefix in ("", "www.", "api.", "codeload.", "gist.", "ssh.")),
    *(
        f"{prefix}.githubusercontent.com"
        for prefix in ("raw", "objects", "patch-diff", "media", "release-assets")
    ),
    *("gitlab.com", "www.gitlab.com", "altssh.gitlab.com", "cdn.jsdelivr.net"),
]


def default_hosts(workshop: Workshop, forge_urls: list[str]) -> list[str]:
    """Every language's hosts, whatever the task's: one registry can serve another's source."""
    import rattler

    def ask() -> list[str]:
        return [ecosystems.load(language).default_indexes(workshop) for language in ecosystems.LANGUAGES]

    indexes = workshop.remembered(["indexes", list(ecosystems.LANGUAGES)], ask)
    urls = " ".join([*indexes, rattler.Channel("conda-forge").base_url, *forge_urls])
    return [*_FORGES, *re.findall(r"//((?:[A-Za-z0-9-]+\.)+[A-Za-z][A-Za-z0-9-]*)", urls)]


def compose_files(hosts: list[str]) -> dict[str, bytes]:
    entries = "".join(f"      - {json.dumps(f'{host}:0.0.0.0')}\n" for host in hosts)
    compose = f"""\
services:
  main:
    extends:
      file: networks.yaml
      service: ${{{OFFLINE_VARIABLE}:-online}}
    extra_hosts:
{entries}"""
    networks = "services:\n  online: {}\n  offline:\n    network_mode: none\n"
    return {
        "environment/docker-compose.yaml": compose.encode(),
        "environment/networks.yaml": networks.encode(),
    }
