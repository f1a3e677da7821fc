"""Who may do what. The addresses here are only labels on in-process requests."""

import re
import socket

import pytest

from shotrock.serving import Network
from shotrock.wiring import table_parts
from tests.playing import new_game, terms
from web import Access, create_app
from web.auth import FILE_NAME, MAX_GUESSES_EACH, MAX_GUESSES_IN_ALL, WINDOW_S, TooManyGuesses

API = "/api/v1"


@pytest.fixture
def guest(app):
    """A phone on the same network."""
    client = app.test_client()
    client.environ_base["REMOTE_ADDR"] = "192.0.2.7"
    return client


def start(client, **options):
    return client.post(f"{API}/games", json=new_game(), **options).status_code


def wrong(access):
    return f"{(int(access.pin) + 1) % 10**6:06}"


OPEN = {"/", "/display", "/overlay", "/camera", "/join", "/static/<path:filename>"} | {
    f"{API}/{route}" for route in ("state", "state/last-shot", "events", "access", "join")
}
OPEN |= {"/basic", "/basic/join", "/basic/<any(new, join):form>"}  # without the PIN, either form asks for it


def test_anyone_may_watch_the_game_in_play_and_learns_no_secret(guest, session, access):
    session.start(terms(names=("Earlier", "")))
    session.start(terms())
    for path in ("/", "/display", "/overlay", f"{API}/state", f"{API}/access"):
        answer = guest.get(path)
        assert answer.status_code == 200
        assert not any(secret in answer.text for secret in (access.pin, access.key, "Earlier"))


def test_everything_else_needs_the_pin(session):
    parts = table_parts(session, None, Network("127.0.0.1", 0))
    app = create_app(session, access=Access(trust_loopback=False), plugins=parts.plugins)
    asked = [
        app.test_client()
        .open(re.sub(r"<(?:any\((\w+))?[^>]+>", lambda part: part[1] or "1", rule.rule), method=method)
        .status_code
        for rule in app.url_map.iter_rules()
        for method in rule.methods
        if rule.rule not in OPEN
    ]
    assert len(asked) > 100
    assert set(asked) == {401}


def test_the_machine_itself_needs_no_pin_unless_it_is_passing_on_anothers_request(client):
    assert start(client) == 201
    assert start(client, headers={"X-Forwarded-For": "192.0.2.7"}) == 401


def test_no_header_makes_a_guest_the_machine_itself(guest):
    assert start(guest, headers={"X-Forwarded-For": "127.0.0.1", "Host": "localhost"}) == 401


def test_the_pin_joins_as_it_is_shown_with_its_space(guest, access):
    assert guest.post(f"{API}/join", json={"pin": wrong(access)}).status_code == 403
    assert start(guest) == 401
    answer = guest.post(f"{API}/join", json={"pin": f"{access.pin[:3]} {access.pin[3:]}"})
    assert "HttpOnly" in answer.headers["Set-Cookie"]
    assert start(guest) == 201
    assert guest.get(f"{API}/access").json["pin"] == access.pin
    assert guest.get(f"{API}/access/code.svg").text.startswith("<svg xmlns")


def test_the_join_code_joins_and_a_wrong_one_leads_to_the_pin(guest, access):
    assert guest.get("/join?key=é").location == "/#join"
    assert start(guest) == 401
    assert guest.get(access.join_url("")).location == "/"
    assert start(guest) == 201


def test_a_program_gives_the_pin_as_a_bearer_token(guest, access):
    assert start(guest, headers={"Authorization": f"Bearer {access.pin}"}) == 201


def test_a_new_pin_shuts_out_everyone_but_the_screen_that_asked(guest, client, access):
    old_pin, old_url = access.pin, access.join_url("")
    guest.get(old_url)
    assert guest.post(f"{API}/access/renew").json["pin"] != old_pin
    assert start(guest) == 201
    client.post(f"{API}/access/renew")
    guest.get(old_url)
    assert start(guest) == 401


def test_guesses_are_limited_by_either_door_and_the_join_code_still_works(guest, access):
    for _ in range(MAX_GUESSES_EACH):
        assert start(guest, headers={"Authorization": f"Bearer {wrong(access)}"}) == 401
    answer = guest.post(f"{API}/join", json={"pin": access.pin})
    assert (answer.status_code, 0 < int(answer.headers["Retry-After"]) <= WINDOW_S) == (429, True)
    guest.get(access.join_url(""))
    assert start(guest) == 201


def test_many_addresses_get_no_more_guesses_and_the_limit_passes():
    clock_s = [0.0]
    access = Access(now_s=lambda: clock_s[0])
    assert not any(access.is_pin(wrong(access), f"phone {number}") for number in range(MAX_GUESSES_IN_ALL))
    with pytest.raises(TooManyGuesses):
        access.is_pin(access.pin, "another")
    clock_s[0] += WINDOW_S
    assert access.is_pin(access.pin, "another")


def test_the_pin_outlasts_a_restart_privately_and_a_damaged_file_costs_only_a_new_one(tmp_path):
    file = tmp_path / FILE_NAME
    file.write_text('{"version": 1, "pin": "004217", "key": "abcdefghijklmnopqrstuv"}')
    assert Access(tmp_path).pin == "004217"
    for damaged in ('{"pin": "", "key": ""}', 200_000 * "[", "", "[]"):
        file.write_text(damaged)
        assert len(Access(tmp_path).key) > 16
    assert Access(tmp_path).key == Access(tmp_path).key
    assert file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "headers",
    [
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://localhost:3000"},
        {"Origin": "null"},
        {"Origin": "http://["},
        {"Referer": "http://elsewhere.example/page"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_cross_site_writes_are_refused_even_from_the_machine_itself(client, headers):
    assert start(client, headers=headers) == 403
    assert start(client, headers={"Origin": "http://localhost"}) == 201


def test_a_plain_form_is_not_taken_for_json(client):
    assert client.post(f"{API}/games", data="{}", content_type="text/plain").status_code == 415


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *(
            (host, 200)
            for host in ("localhost:8000", "192.0.2.1", "[::1]:80", "Shotrock.local.", "curling.pub")
        ),
        (f"{socket.gethostname().split('.')[0]}.local:8000", 200),
        *(
            (host, 400)
            for host in ("elsewhere.example", "localhost.example", "192.0.2.1.example", "other.test")
        ),
    ],
)
def test_foreign_host_names_are_refused(session, host, status):
    client = create_app(session, allowed_hosts=["Curling.pub"]).test_client()
    assert client.get(f"{API}/state", headers={"Host": host}).status_code == status


@pytest.mark.parametrize("path", ["/", "/static/shared/style.css", f"{API}/state", "/nothing"])
def test_every_answer_carries_a_policy_that_allows_only_our_own_scripts(client, path):
    with client.get(path, headers={"Accept": "text/html"}) as answer:
        policy = answer.headers["Content-Security-Policy"]
    assert policy.startswith("default-src 'self';")
    assert "unsafe" not in policy
