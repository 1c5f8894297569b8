"""The forward proxy that is an agent's only way out. pproxy speaks the protocol; the policy is here."""

import asyncio
import os
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

# pproxy loads these only to learn its own version, which costs every review a fifth of its start.
for _unwanted in ("pkg_resources", "setuptools_scm"):
    sys.modules.setdefault(_unwanted, None)  # type: ignore[arg-type]
import pproxy  # noqa: E402

PORT = 443
MOST_NAMED = 50


class Proxy:
    def __init__(self, allowed: set[str], addresses: dict[str, str]) -> None:
        self.allowed, self.addresses = allowed, addresses
        # Each as the agent spelt it, with its port unless that is 443.
        self.refused: set[str] = set()
        self.unreachable: set[str] = set()

    @contextmanager
    def listening(self, path: Path) -> Iterator[None]:
        listener = socket.socket(socket.AF_UNIX)
        folder = os.open(path.parent, os.O_PATH)
        try:
            # A socket's address holds only 107 bytes.
            listener.bind(f"/proc/self/fd/{folder}/{path.name}")
        finally:
            os.close(folder)
        path.chmod(0o666)
        listener.listen(256)
        loop = asyncio.new_event_loop()
        loop.set_exception_handler(lambda *_: None)
        server = loop.run_until_complete(asyncio.start_unix_server(self._serve, sock=listener, backlog=256))
        thread = threading.Thread(target=loop.run_forever, daemon=True)
        thread.start()
        try:
            yield
        finally:
            asyncio.run_coroutine_threadsafe(_hang_up(server), loop).result()
            loop.call_soon_threadsafe(loop.stop)
            thread.join()
            loop.close()

    async def _serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        # Whatever an agent sends ends its own connection and no more.
        with suppress(Exception):
            await self._forward(reader, writer)
        writer.close()

    async def _forward(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        http = pproxy.proto.HTTP(None)
        _, asked, port, begin = await http.accept(reader, None, writer, authtable=None, users=None)
        host = asked.lower().removesuffix(".")
        if port != PORT or host not in self.allowed:
            if len(self.refused) < MOST_NAMED:
                self.refused.add(asked if port == PORT else f"{asked}:{port}")
            return _answer(writer, "403 Forbidden", "Only declared hosts are reachable, on port 443.")
        try:
            far_reader, far_writer = await self._connect(host)
        except (OSError, EOFError):
            self.unreachable.add(host)
            return _answer(writer, "502 Bad Gateway", "The host cannot be reached.")
        try:
            outward = http.http_channel if await begin(far_writer) else http.channel
            await asyncio.gather(
                outward(reader, far_writer, _uncounted, _uncounted),
                http.channel(far_reader, writer, _uncounted, _uncounted),
            )
        finally:
            far_writer.close()

    async def _connect(self, host: str) -> Any:
        if address := self.addresses.get(host):
            return await pproxy.DIRECT.tcp_connect(*pproxy.proto.netloc_split(address))
        return await _way_out(host).tcp_connect(host, PORT)


def _way_out(host: str) -> Any:
    """This machine's own proxy, where it has one."""
    from urllib.request import getproxies, proxy_bypass

    if not (address := getproxies().get("https")) or proxy_bypass(host):
        return pproxy.DIRECT
    url = urlsplit(address if "://" in address else f"http://{address}")
    scheme, port = ("http+secure", 443) if url.scheme == "https" else (url.scheme.removesuffix("h"), 80)
    way = pproxy.Connection(f"{scheme}://{url.netloc.rpartition('@')[2]}{'' if url.port else f':{port}'}")
    if url.username:
        way.users = [f"{unquote(url.username)}:{unquote(url.password or '')}".encode()]
    return way


def _answer(writer: asyncio.StreamWriter, status: str, text: str) -> None:
    writer.write(
        f"HTTP/1.1 {status}\r\nConnection: close\r\nContent-Length: {len(text)}\r\n\r\n{text}".encode()
    )


def _uncounted(_: int) -> None:
    pass


async def _hang_up(server: asyncio.Server) -> None:
    server.close()
    others = asyncio.all_tasks() - {asyncio.current_task()}
    for task in others:
        task.cancel()
    await asyncio.gather(*others, return_exceptions=True)
