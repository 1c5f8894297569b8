"""Requests to one forge's API: its token, its rate limits, and what each failure means."""

from collections.abc import Callable
from datetime import UTC, datetime
from email.utils import mktime_tz, parsedate_tz
from time import sleep
from time import time as now
from typing import Any, TypeVar
from urllib.parse import urljoin, urlsplit

import requests

from .. import __version__
from ..errors import BadInput, MachineFault
from .access import NAMES, Access, host_of

T = TypeVar("T")

ATTEMPTS = 5
# Nothing shows on the terminal meanwhile, so a longer wait ends the job, and the next run carries on.
LONGEST_WAIT = 300


class Setback(Exception):
    """A failure that may pass."""


class RateLimited(Setback):
    pass


class Overloaded(Setback):
    """The server gave up on the request. A smaller one may succeed."""


class Client:
    def __init__(self, access: Access, repo: str) -> None:
        self.access = access
        self.repo = repo
        self.name = f"{NAMES[access.kind]} at {host_of(access.web)}"
        self._token = access.token()
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"mergemine/{__version__}"
        # As a plain header, the token would give way to ~/.netrc.
        self._session.auth = self._sign
        self._not_before = 0.0

    def persist(self, ask: Callable[[], T], shrink: Callable[[], bool] = lambda: False) -> T:
        """Calls `ask` until it succeeds. `shrink` makes its request smaller, and says whether it could."""
        failures = 0
        while True:
            self._wait()
            try:
                return ask()
            except Setback as setback:
                # One timeout may be chance.
                if not (isinstance(setback, Overloaded) and failures and shrink()):
                    failures += 1
                if failures == ATTEMPTS:
                    raise MachineFault(f"{self.name} kept failing: {setback}. Try again later.") from None
                if not self._not_before:
                    # GitHub asks for a minute or more after a limit that names no time.
                    first = 60 if isinstance(setback, RateLimited) else 1
                    self._not_before = now() + first * 2 ** (failures - 1)

    def send(self, method: str, path: str = "", **options: Any) -> requests.Response:
        """One request. Returns a 200 or a 404, and raises for the rest."""
        response = self._send(method, self.access.api + path, options)
        # A renamed repository is redirected.
        for _ in range(3):
            if response.is_redirect:
                target = urljoin(response.url, response.headers["Location"])
                if urlsplit(target)[:2] != urlsplit(response.url)[:2]:
                    raise BadInput(
                        f"{self.name} redirects to {self.quote(host_of(target))}, which gets no token. "
                        "Put the repository's present URL in `repos`, or the API's in `forges`."
                    )
                again = {**options, "params": None} if urlsplit(target).query else options
                response = self._send(method, target, again)
        if (status := response.status_code) in (200, 404):
            return response
        said = self._message(response)
        if status == 429 or (status == 403 and (self._not_before or "rate limit" in said.lower())):
            raise RateLimited(said)
        if status >= 500:
            raise (Overloaded if status in (502, 504) else Setback)(said)
        if status in (401, 403):
            raise self.refused(said)
        raise self.unexpected(said)

    def refused(self, said: str) -> BadInput:
        return BadInput(
            f"{self.name} refused the token from {self.access.token_from}: {said}. Give one that can read "
            "the repository's pull requests and issues, or set `forges: off` to use git alone."
        )

    def not_found(self) -> BadInput:
        return BadInput(
            f"{self.name} shows no repository {self.repo} to the token from {self.access.token_from}. "
            "Check the name, the token's access, and any API address in `forges`."
        )

    def unexpected(self, said: str) -> BadInput:
        return BadInput(
            f"{self.access.api} did not answer as {NAMES[self.access.kind]}'s API does: {said}. "
            "Check the host's kind and API address in `forges`."
        )

    def quote(self, text: object) -> str:
        """A server's words, fit for one line of a terminal."""
        line = " ".join(str(text).replace(self._token, "***").split())
        return "".join(filter(str.isprintable, line))[:300].rstrip(".")

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._token}"
        return request

    def _send(self, method: str, url: str, options: dict[str, Any]) -> requests.Response:
        try:
            response = self._session.request(method, url, timeout=(15, 90), allow_redirects=False, **options)
        except requests.exceptions.SSLError:
            raise MachineFault(
                f"No secure connection to {self.name}. For a private CA, set REQUESTS_CA_BUNDLE."
            ) from None
        except requests.RequestException as error:
            raise Setback(f"no answer ({type(error).__name__})") from None
        headers = response.headers
        if headers.get("Retry-After", "").isdigit():
            self._not_before = now() + int(headers["Retry-After"])
        else:
            for prefix in ("X-RateLimit", "RateLimit"):
                reset = headers.get(f"{prefix}-Reset", "")
                if headers.get(f"{prefix}-Remaining") == "0" and reset.isdigit():
                    self._not_before = now() + max(0, int(reset) - _time_at(response)) + 1
        return response

    def _message(self, response: requests.Response) -> str:
        try:
            body = response.json()
            said = body.get("message") or body.get("error_description") or body["error"]
        except (ValueError, KeyError, AttributeError):
            said = response.reason
        return self.quote(f"HTTP {response.status_code}, {said}")

    def _wait(self) -> None:
        wait = self._not_before - now()
        if wait > LONGEST_WAIT:
            until = datetime.fromtimestamp(self._not_before, UTC)
            raise MachineFault(
                f"{self.name} has a rate limit on the token until {until:%H:%M} UTC. Run again then."
            )
        if wait > 0:
            sleep(wait)
        self._not_before = 0.0


def _time_at(response: requests.Response) -> float:
    """By the server's clock, which ours may differ from."""
    date = parsedate_tz(response.headers.get("Date", ""))
    return mktime_tz(date) if date else now()
