"""The server itself: https beside http, its certificate, uploads that it cannot take, and stalled clients."""

import itertools
import json
import socket
import ssl
import sys
import tempfile
from contextlib import ExitStack, closing
from datetime import timedelta
from http.client import HTTPConnection, HTTPSConnection
from pathlib import Path
from types import SimpleNamespace

import ifaddr
import pytest

from web import Access, certificate, channel, create_app, server
from web.certificate import FILE_NAME, Certificate
from web.guard import ADMIT_KEY
from web.hosts import network_addresses
from web.server import Https, Server, listen

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses 127.0.0.2 or /dev/full")


def echo(environ, start_response):
    start_response("200 OK", [])
    environ.get(ADMIT_KEY, int)(10_000_000)
    if environ["PATH_INFO"] == "/endless":
        return itertools.repeat(bytes(100_000))
    names = ("REMOTE_ADDR", "SERVER_PORT", "wsgi.url_scheme")
    return [json.dumps([*map(environ.get, names), len(environ["wsgi.input"].read())]).encode()]


@pytest.fixture
def served(tmp_path):
    with (
        listen("127.0.0.1", 0) as secure,
        Server(echo, listen("127.0.0.1", 0), Https(secure, tmp_path)) as both,
    ):
        yield both


def ask(served, scheme, body=None, context=None, **options):
    if scheme == "https":
        context = context or ssl._create_unverified_context()
        connection = HTTPSConnection("127.0.0.1", served.https_port, context=context, timeout=60, **options)
    else:
        connection = HTTPConnection("127.0.0.1", served.port, timeout=60, **options)
    with closing(connection):
        connection.request("POST", "/", body)
        answer = connection.getresponse()
        return answer.status, json.load(answer)


@linux_only
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_app_sees_the_real_client_and_the_whole_body(served, scheme):
    answer = ask(served, scheme, bytes(2_000_000), source_address=("127.0.0.2", 0))
    assert answer == (200, ["127.0.0.2", str(served.port), scheme, 2_000_000])


def test_a_client_that_trusts_the_certificate_finds_it_valid_for_this_address(served, tmp_path):
    ask(served, "https")
    assert ask(served, "https", context=ssl.create_default_context(cafile=tmp_path / FILE_NAME))[0] == 200


def test_broken_and_stalled_handshakes_hold_nobody_up(served, caplog):
    address = "127.0.0.1", served.https_port
    with socket.create_connection(address), socket.create_connection(address) as plain:
        plain.sendall(b"GET / HTTP/1.1\r\n\r\n")
        with pytest.raises(ssl.SSLCertVerificationError):
            ask(served, "https", context=ssl.create_default_context())
        assert ask(served, "https")[0] == 200
    assert not caplog.records


def test_http_goes_on_when_the_certificate_cannot_be_stored(served, tmp_path, caplog):
    (tmp_path / FILE_NAME).mkdir()
    with pytest.raises(OSError):
        ask(served, "https")
    assert ask(served, "http")[0] == 200
    assert "certificate cannot be stored" in caplog.text


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_an_upload_of_unstated_length_gets_its_answer_at_the_limit_and_not_a_reset(served, scheme):
    status, answer = ask(served, scheme, [bytes(1_000_000)] * 30)
    assert (status, answer["error"]) == (413, "This is too large; the limit is 10 MB.")


@pytest.mark.parametrize(
    ("path", "has_pin", "status"),
    [
        ("games", False, 401),
        ("import", False, 401),
        ("games", True, 413),
        ("join", False, 413),
        ("x", True, 404),
    ],
)
def test_a_request_is_refused_by_its_headers_before_any_of_its_body_is_sent(session, path, has_pin, status):
    access = Access(trust_loopback=False)
    headers = {"Content-Length": "440000000", "Authorization": f"Bearer {access.pin}" * has_pin}
    with (
        Server(create_app(session, access=access), listen("127.0.0.1", 0)) as served,
        closing(HTTPConnection("127.0.0.1", served.port, timeout=60)) as connection,
    ):
        connection.request("POST", f"/api/v1/{path}", headers=headers)
        answer = connection.getresponse()
        assert (answer.status, list(json.load(answer))) == (status, ["error"])


def stall(served, clients, request=b"GET /endless HTTP/1.1\r\n\r\n"):
    """A client that sends this, and reads nothing."""
    client = clients.enter_context(socket.create_connection(("127.0.0.1", served.port), timeout=60))
    client.sendall(request)
    return client


@pytest.fixture
def few_places(monkeypatch):
    monkeypatch.setattr(server, "THREADS", channel.MAX_SLOW_READERS + 1)
    monkeypatch.setattr(server, "MAX_CONNECTIONS", 30)
    for module in (server, channel):
        monkeypatch.setattr(module, "STALL_S", 600)


@pytest.mark.parametrize("sent", [b"GET /endless HTTP/1.1\r\n\r\n", b"GET / HT"], ids=["reading", "sending"])
def test_more_stalled_clients_than_threads_or_connections_hold_nobody_up(few_places, served, sent):
    with ExitStack() as clients:
        for _ in range(40):
            stall(served, clients, sent)
        assert ask(served, "http")[0] == 200


def test_a_download_goes_on_while_stalled_ones_have_every_place(few_places, served):
    with ExitStack() as clients:
        for _ in range(channel.MAX_SLOW_READERS):
            stall(served, clients).recv(1)
        with stall(served, clients).makefile("rb") as download:
            assert len(download.read(50_000_000)) == 50_000_000


def test_a_client_that_stops_reading_is_dropped(tmp_path, monkeypatch):
    monkeypatch.setattr(channel, "STALL_S", 0)
    monkeypatch.setattr(server, "THREADS", 1)
    with Server(echo, listen("127.0.0.1", 0)) as served, ExitStack() as clients:
        stall(served, clients).recv(1)
        assert ask(served, "http")[0] == 200


@linux_only
@pytest.mark.parametrize("scheme", ["http", "https"])
def test_an_upload_to_a_full_disk_gets_its_answer_and_not_a_reset(served, monkeypatch, scheme):
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda *_, **__: Path("/dev/full").open("w+b"))  # noqa: SIM115
    status, answer = ask(served, scheme, bytes(9_000_000))
    assert (status, "disk is too full" in answer["error"]) == (507, True)
    assert ask(served, scheme, b"small")[0] == 200


def stored_for(folder, address):
    """The certificate's file, after a restart and a connection to that address. Nothing is connected."""
    Certificate(folder).context_for(address)
    return (folder / FILE_NAME).read_bytes()


def test_the_certificate_is_kept_until_the_address_changes_and_remembers_the_old_one(tmp_path, monkeypatch):
    monkeypatch.setattr(certificate, "network_addresses", list)
    at_home = stored_for(tmp_path, "192.0.2.1")
    assert stored_for(tmp_path, "192.0.2.1") == at_home
    at_the_pub = stored_for(tmp_path, "192.0.2.2")
    assert at_home != at_the_pub == stored_for(tmp_path, "192.0.2.1")
    assert sys.platform == "win32" or (tmp_path / FILE_NAME).stat().st_mode & 0o077 == 0


def test_an_expired_certificate_is_renewed(tmp_path, monkeypatch):
    monkeypatch.setattr(certificate, "LIFETIME", timedelta(days=1))
    assert stored_for(tmp_path, "192.0.2.1") != stored_for(tmp_path, "192.0.2.1")


@pytest.mark.parametrize("kept", [slice(0), slice(400), slice(200, None)], ids=["empty", "cut", "no key"])
def test_a_damaged_certificate_is_made_anew(tmp_path, kept):
    (tmp_path / FILE_NAME).write_bytes(stored_for(tmp_path, "192.0.2.1")[kept])
    assert stored_for(tmp_path, "192.0.2.1").count(b"-----END") == 2


@pytest.mark.parametrize(
    "names",
    [
        ("lo", "docker0", "tailscale0", "eth0", "wlan0"),
        ("lo0", "bridge100", "utun3", "en5", "en0"),
        ("Loopback", "Hyper-V Virtual Ethernet Adapter", "WireGuard Tunnel", "Bluetooth", "Intel(R) Wi-Fi 6"),
    ],
    ids=["Linux", "macOS", "Windows"],
)
def test_phones_are_given_the_address_on_the_wifi(monkeypatch, names):
    addresses = ("127.0.0.1", "172.17.0.1", "100.64.0.9", "169.254.3.4", "192.168.1.20")
    adapters = [
        SimpleNamespace(
            nice_name=name, ips=[SimpleNamespace(ip=("fe80::1", 0, 1)), SimpleNamespace(ip=address)]
        )
        for name, address in zip(names, addresses, strict=True)
    ]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    assert network_addresses() == ["192.168.1.20", "172.17.0.1", "100.64.0.9"]
