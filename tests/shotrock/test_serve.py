"""`shotrock serve` as a process: starting, stopping, being killed."""

import itertools
import json
import os
import random
import re
import shlex
import socket
import ssl
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from http.client import HTTPException, HTTPSConnection
from pathlib import Path

import pytest
from typer.testing import CliRunner

from benchmarks.served import NEW_GAME, Served
from scorer.storage.log import FILE_NAME
from shotrock.cli import app
from tests.playing import BLUE, RED
from web import Access

KILLS = 4

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="uses /proc, a terminal or setrlimit")


def score_of(end):
    return {"team": [RED, BLUE][end % 2], "points": 1 + end % 7}


def test_kills_at_random_moments_lose_nothing_that_was_acknowledged(tmp_path):
    moments = random.Random(20)
    acknowledged = {}  # ends, by game
    for kills in range(KILLS + 1):
        with Served(tmp_path) as server:
            for game_id, count in acknowledged.items():
                ends = server.ask("GET", f"/games/{game_id}")[1]["ends"]
                assert count <= len(ends) <= count + 1  # the last may have been stored and not yet answered
                assert all(score_of(number).items() <= end.items() for number, end in enumerate(ends, 1))
            if kills == KILLS:
                break
            game_id = server.ask("POST", "/games", NEW_GAME)[1]["id"]
            acknowledged[game_id] = 0
            killer = threading.Timer(moments.uniform(0, 0.03), server.process.kill)
            with suppress(OSError, HTTPException):
                for end in range(1, NEW_GAME["ends"]):
                    assert (
                        server.ask("POST", f"/games/{game_id}/ends", {"end": end, **score_of(end)})[0] == 200
                    )
                    acknowledged[game_id] = end
                    if end == 1:
                        killer.start()
            killer.join()
    assert len(acknowledged) == KILLS <= sum(acknowledged.values())


def test_eight_clients_sending_the_same_end_record_it_once(tmp_path):
    together = threading.Barrier(8)
    with Served(tmp_path) as server, ThreadPoolExecutor(8) as clients:
        path = f"/games/{server.ask('POST', '/games', NEW_GAME)[1]['id']}"

        def send(end):
            together.wait(60)
            return server.ask("POST", f"{path}/ends", {"end": end, "team": RED, "points": 1})

        for end in range(1, 6):
            answers = sorted(clients.map(send, [end] * 8), key=lambda answer: answer[0])
            assert answers[0][0] == 200
            assert answers[1:] == [(409, {"error": f"End {end} is already recorded."})] * 7
        assert server.ask("GET", path)[1]["totals"] == {RED: 5, BLUE: 0}


def test_it_keeps_the_pin_out_of_a_log_and_stops_cleanly_with_a_screen_still_open(tmp_path):
    with Served(tmp_path) as server:
        screen = server.connect()
        screen.request("GET", "/api/v1/events")
        assert screen.getresponse().readline().startswith(b"data: ")
        server.process.terminate()
        assert server.process.wait(60) == 0
        screen.close()
        said = server.process.stdout.read()
    assert "shotrock card" in said
    assert not any(secret in said for secret in (Access(tmp_path).pin, Access(tmp_path).key))


@linux_only
def test_a_terminal_gets_the_pin(tmp_path):
    ours, theirs = os.openpty()
    flags = ["--host", "127.0.0.1", "--port", "0", "--camera", "none", "--data-dir", str(tmp_path)]
    with subprocess.Popen([sys.executable, "-m", "shotrock", "serve", *flags], stdout=theirs) as process:
        os.close(theirs)
        with os.fdopen(ours) as terminal:
            said = "".join(itertools.takewhile(lambda line: "Ctrl-C" not in line, terminal))
        process.kill()
    assert f"the PIN {Access(tmp_path).pin}" in said


@linux_only
def test_an_upload_waits_in_the_data_folder_and_not_in_a_temporary_one_that_may_be_memory(tmp_path):
    with Served(tmp_path) as server, closing(server.connect()) as upload:
        upload.request("POST", "/api/v1/import", bytes(20_000_000), {"Content-Length": "20000001"})
        files = [path.readlink() for path in Path(f"/proc/{server.process.pid}/fd").iterdir()]
    assert {path.parent for path in files if path.name.endswith("(deleted)")} >= {tmp_path}


@linux_only
def test_a_record_that_cannot_be_written_is_named_at_the_start_and_can_still_be_read(tmp_path, capfd):
    import resource

    with Served(tmp_path) as server:
        game = server.ask("POST", "/games", NEW_GAME)[1]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    # Permissions would not stop root. The server inherits this, and so its log of writes cannot grow.
    resource.setrlimit(resource.RLIMIT_FSIZE, ((tmp_path / f"{FILE_NAME}-wal").stat().st_size, limits[1]))
    try:
        with Served(tmp_path) as server:
            assert server.ask("GET", f"/games/{game['id']}") == (200, game)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert "No score can be saved" in capfd.readouterr().err


def test_a_screen_says_when_it_is_offline_and_recovers_alone_from_a_restart(tmp_path, browser):
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    port = 0
    with browser.new_context() as context:
        page = context.new_page()
        for end in (1, 2):
            with Served(tmp_path, port) as server:
                if not port:
                    port, game = server.port, server.ask("POST", "/games", NEW_GAME)[1]
                    page.goto(f"http://shotrock.test:{port}")
                server.ask("POST", f"/games/{game['id']}/ends", {"end": end, "team": RED, "points": 1})
                expect(page.locator(".total text")).to_have_text([str(end), "0"])
                expect(page.locator("#offline")).to_be_hidden()
            if end < 2:
                expect(page.locator("#offline")).to_be_visible()


def test_with_its_https_port_taken_it_serves_both_and_opens_the_browser_and_calls_the_webhook(
    tmp_path, monkeypatch
):
    def first_request(listener):
        listener.settimeout(60)
        with listener.accept()[0] as connection, connection.makefile("rb") as stream:
            return b"".join(itertools.takewhile(bytes.strip, stream)).decode()

    with socket.create_server(("127.0.0.1", 0)) as other:
        port = other.getsockname()[1]
        report = (
            f"import socket, sys; socket.create_connection(('127.0.0.1', {port})).send(sys.argv[1].encode())"
        )
        monkeypatch.setenv("BROWSER", shlex.join([sys.executable, "-c", report]) + " %s")
        flags = ("--https-port", str(port), "--open", "--webhook", f"http://127.0.0.1:{port}/hook")
        with Served(tmp_path, flags=flags) as server:
            assert first_request(other) == f"http://127.0.0.1:{server.port}"
            assert server.ask("POST", "/games", NEW_GAME)[0] == 201
            assert first_request(other).startswith("POST /hook")
            line = next(line for line in server.process.stdout if "https://" in line)
            https_port = int(re.search(r":(\d+)/camera", line)[1])
            context = ssl._create_unverified_context()
            with closing(HTTPSConnection("127.0.0.1", https_port, context=context, timeout=60)) as secure:
                secure.request("GET", "/api/v1/access")
                assert json.load(secure.getresponse())["address"] == f"http://127.0.0.1:{server.port}"


def refusal(folder, port=0):
    done = CliRunner().invoke(
        app, ["serve", "--host", "127.0.0.1", "--port", str(port), "--data-dir", str(folder)]
    )
    assert (done.exit_code, type(done.exception), done.output.count("\n")) == (1, SystemExit, 1)
    return done.output


def test_a_busy_port_gets_a_plain_message(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert f"Port {port} is in use" in refusal(tmp_path, port)


def test_a_damaged_record_gets_a_plain_message(tmp_path):
    (tmp_path / FILE_NAME).write_text("not a database")
    assert "left as it is: move it" in refusal(tmp_path)
