import json
import queue
import socket
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from scorer.rules import events as e
from tests.playing import BLUE, RED, on_table, seen_shots, terms
from web.webhook import Webhook

NAME = '"}\\ <b>Zoë'


@pytest.fixture
def listener():
    """Its address, what it has heard, and a gate that holds its answers while it is shut."""
    heard, gate = queue.Queue(), threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            heard.put(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            gate.wait(60)
            self.send_error(500)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/a hook", heard, gate
        gate.set()
        server.shutdown()


def test_a_game_is_played_out_while_the_listener_hangs_and_it_then_hears_all_in_order(session, listener):
    url, heard, gate = listener
    with Webhook(session, url):
        game = session.start(terms(ends=1, players=((NAME,), ())))
        session.apply(game.id, *seen_shots(1, (0, 0.5)), e.CallMade(1, "scratch", BLUE, 2))
        session.apply(game.id, e.EndScored(1, RED, 1), e.EndCorrected(1, BLUE, 2), e.Undone(), e.Undone())
        gate.set()
        posts = [heard.get(timeout=60) for _ in range(10)]
    assert [post["event"] for post in posts] == [
        *("game_started", "shot", "call", "end_scored", "game_finished"),
        *("end_corrected", "game_finished", "end_corrected", "game_finished", "end_undone"),
    ]
    assert (posts[1]["player"], posts[1]["stop"], posts[2]["kind"]) == (NAME, [0, 0.5], "scratch")
    assert [post["game"]["totals"][BLUE] for post in posts[4:8]] == [0, 2, 2, 0]


def test_a_dead_listener_costs_one_warning(session, caplog):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        with Webhook(session, f"http://127.0.0.1:{unheard.getsockname()[1]}/secret"):
            assert on_table(session, terms(), (RED, 1), (RED, 1)).totals[RED] == 2
            while not caplog.records:
                time.sleep(0.01)
    assert len(caplog.records) == 1
    assert "secret" not in caplog.text


@pytest.mark.parametrize(
    "url", ["", "localhost:80", "ftp://localhost", "http://", "http://localhost:x", "http://a:b@localhost"]
)
def test_an_address_that_will_not_do_is_refused_before_anything_is_sent(url, session):
    with pytest.raises(ValueError, match="--webhook takes"):
        Webhook(session, url)
