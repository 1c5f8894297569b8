"""The proxy on its own. test_contract.py has it under real agents."""

import socket
import threading
from base64 import b64encode

import pytest
from mergemine.review.runner.proxy import Proxy


@pytest.fixture
def server():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(100)
        yield listener, f"127.0.0.1:{listener.getsockname()[1]}"


@pytest.fixture
def send(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def send(proxy, request):
        with proxy.listening(tmp_path / "socket"), socket.socket(socket.AF_UNIX) as client:
            client.connect("socket")
            client.sendall(request)
            return client.makefile("rb").read()

    return send


def answer_once(listener, reply):
    heard = []

    def serve():
        with listener.accept()[0] as connection:
            heard.append(connection.recv(4096))
            connection.sendall(reply)

    threading.Thread(target=serve, daemon=True).start()
    return heard


def test_plain_http_reaches_a_declared_host_on_port_443(server, send):
    heard = answer_once(server[0], b"HTTP/1.1 200 OK\r\n\r\nhello")
    proxy = Proxy({"model.test"}, {"model.test": server[1]})
    assert send(proxy, b"GET http://Model.test:443/v1 HTTP/1.1\r\nHost: a\r\n\r\n").endswith(b"hello")
    assert heard[0].startswith(b"GET /v1 HTTP/1.1")


def test_the_machines_own_proxy_is_used(server, send, monkeypatch):
    heard = answer_once(server[0], b"HTTP/1.1 200 OK\r\n\r\nhello")
    monkeypatch.setenv("https_proxy", f"http://me:p%40ss@{server[1]}")
    monkeypatch.setenv("no_proxy", "")
    assert send(Proxy({"localhost"}, {}), b"CONNECT localhost:443 HTTP/1.1\r\n\r\n").endswith(b"hello")
    assert heard[0].startswith(b"CONNECT localhost:443") and b64encode(b"me:p@ss") in heard[0]


@pytest.mark.parametrize("host", ["sub.model.test", "model.test.other.test", "amodel.test"])
def test_a_host_must_be_declared_exactly(server, send, host):
    proxy = Proxy({"model.test"}, {host: server[1]})
    assert send(proxy, f"CONNECT {host}:443 HTTP/1.1\r\n\r\n".encode()).startswith(b"HTTP/1.1 403")
    assert proxy.refused == {host}


def test_a_declared_host_that_is_down_is_not_called_refused(send):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        proxy = Proxy({"model.test"}, {"model.test": f"127.0.0.1:{closed.getsockname()[1]}"})
        assert send(proxy, b"CONNECT model.test:443 HTTP/1.1\r\n\r\n").startswith(b"HTTP/1.1 502")
    assert (proxy.refused, proxy.unreachable) == (set(), {"model.test"})


def test_nonsense_only_ends_its_connection(send):
    assert send(Proxy(set(), {}), b"\xff\x00 nonsense\r\n\r\n") == b""
