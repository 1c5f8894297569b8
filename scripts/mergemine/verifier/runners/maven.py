"""Maven projects. The environment's driver compiles them, and streams JUnit XML from the JUnit Platform."""

import json

from ..layout import DEPENDENCIES, JOB, PYTHON
from . import junit_xml


class Adapter(junit_xml.Adapter):
    def files(self) -> dict[str, bytes]:
        job = {
            **self.spec.settings,
            "targets": self.spec.targets,
            "deselect": self.spec.deselect,
            "canary": self.canary,
            "token": self.token,
        }
        if not self.spec.hidden and not self.spec.delete:
            # The bare base builds by its own POMs.
            job["merged_poms"] = {}
        return {"maven.json": json.dumps(job).encode()}

    def script(self) -> str:
        return f"exec {PYTHON} {DEPENDENCIES}/mergemine running.test {JOB}/maven.json"
