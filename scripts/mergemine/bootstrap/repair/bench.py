"""Where a model's recipes are built and judged, and its shell commands run."""

import json
from dataclasses import replace

from ... import ecosystems
from ...errors import MachineFault, Rejection
from ...model import without_secrets
from ...verifier.launch import Launch
from ...verifier.layout import JOB, REPO
from ..attempt import Attempt, try_recipe
from ..lock import Lock
from ..recipe import Recipe
from ..subject import Subject
from .guards import Guards
from .proposal import Refusal

SHOWN = 6000
_FAILED = {
    "resolve": "The dependencies cannot be resolved.",
    "dependencies": "The dependencies do not install.",
    "project": "The project does not install.",
    "tests": "It builds, but the test files do not all load, or no test of the change passes.",
}


class Bench:
    def __init__(self, subject: Subject, repo_name: str, attempt: Attempt) -> None:
        self.subject = subject
        # What the manifests ask for. A model's recipe is stored as its difference from this.
        self.start = replace(ecosystems.load(subject.change.language).recipe(subject), **subject.given)
        self.guards = Guards(subject, repo_name, self.start)
        # The latest attempt. No other's project layer is kept.
        self.attempt = attempt

    def build(self, recipe: Recipe) -> None:
        """Returns only if a clean build from the recipe runs the PR's tests, and honestly."""
        self.guards.check_text(recipe)
        self.clear()
        try:
            self.attempt = try_recipe(self.subject, recipe)
        except (MachineFault, OSError):
            raise
        except Rejection as rejection:
            raise Refusal(rejection.detail) from rejection
        except Exception as error:  # An ecosystem may choke on fields that make no sense for it.
            raise Refusal(f"It cannot be used for {recipe.language}: {error!r}") from error
        if not self.attempt.works:
            raise Refusal(self.report())
        self.guards.check_result(self.attempt)

    def clear(self) -> None:
        if self.attempt.environment:
            self.subject.workshop.sandbox.discard(self.attempt.environment)

    def report(self) -> str:
        recipe = json.dumps({name: value for name, value in vars(self.attempt.recipe).items() if value})
        log = _clipped(self.guards.blanked(self.attempt.log))
        return f"The current recipe: {recipe}\n{_FAILED[self.attempt.stage]}\n<log>\n{log}\n</log>"

    def shell(self, command: str, timeout: float) -> str:
        """Runs on the base tree, offline, in a fresh copy of as much as the current recipe built."""
        subject, recipe, environment = self.subject, self.attempt.recipe, self.attempt.environment
        files, unpack = {"command.sh": command.encode(errors="replace")}, ""
        if not environment:
            lock = Lock([])
            if self.attempt.stage == "project":
                ecosystem = ecosystems.load(subject.change.language)
                lock = ecosystem.lock(subject, recipe)
                lock = replace(lock, variables=lock.variables | recipe.env)
                files["install.sh"] = ecosystem.spec(subject, recipe, lock).install.encode()
            environment = subject.workshop.environment(lock)
            files["base.tar"] = subject.base_archive
            unpack = f"mkdir -p {REPO}; tar -xf {JOB}/base.tar -C {REPO}; "
        script = f"{unpack}cd {REPO}; ulimit -c 0 -d 8388608 -f 524288; exec bash {JOB}/command.sh >&2"
        outcome = subject.workshop.sandbox.open(environment)(Launch(script, timeout, files))
        ending = f"It {outcome.stopped}." if outcome.stopped else f"Exit status {outcome.exit_code}."
        return f"{ending}\n<output>\n{_clipped(outcome.log.decode(errors='replace'))}\n</output>"


def _clipped(text: str) -> str:
    text = without_secrets(text.strip())
    return text if len(text) <= SHOWN else f"{text[: SHOWN // 3]}\n[left out]\n{text[-2 * SHOWN // 3 :]}"
