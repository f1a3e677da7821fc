"""`shotrock demo`."""

import json
import os
import re
import subprocess
import sys
import time
from contextlib import closing
from http.client import HTTPConnection

from shotrock.demo_game import VIDEO


def test_the_video_that_ships_is_under_five_megabytes():
    assert VIDEO.stat().st_size < 5e6


def test_the_demo_prints_its_address_follows_the_video_and_keeps_out_of_the_history(tmp_path):
    command = [sys.executable, "-m", "shotrock", "demo", "--host", "127.0.0.1", "--port", "0"]
    homes = {"HOME": str(tmp_path), "XDG_DATA_HOME": str(tmp_path)}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=os.environ | homes) as demo:
        try:
            port = int(re.search(r"http://127.0.0.1:(\d+)", demo.stdout.readline())[1])
            state, deadline = {}, time.monotonic() + 60
            while "board" not in state.get("live", {}) and time.monotonic() < deadline:
                time.sleep(0.3)
                with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                    connection.request("GET", "/api/v1/state")
                    state = json.load(connection.getresponse())
        finally:
            demo.terminate()
    assert (state["live"]["stage"], state["live"]["game"], demo.returncode) == ("end", "coin", 0)
    assert not list(tmp_path.rglob("*shotrock*"))
