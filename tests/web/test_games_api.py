import errno
import io
import json
from unittest.mock import Mock

import pytest
from hypothesis import given
from hypothesis import strategies as st

from scorer.rules.events import EndScored
from scorer.session import Session
from tests.playing import BLUE, RED, new_game, on_table, terms
from web import create_app

API = "/api/v1"


def start(client, **changes):
    answer = client.post(f"{API}/games", json=new_game(**changes))
    assert answer.status_code == 201, answer.json
    return answer.headers["Location"]


def test_all_213_line_scores_give_the_official_totals_and_hammers(shared, client):
    colour = {"a": RED, "b": BLUE}
    games = [json.loads(line) for line in (shared / "rules" / "games.jsonl").read_text().splitlines()]
    hammers_checked = 0
    for official in games:
        first = BLUE if official["hammer_first_end"] == "a" else RED
        path = start(client, game="table", ends=official["scheduled_ends"], first=first)
        game, hammers = client.get(path).json, []
        for number, (a, b) in enumerate(official["ends"], start=1):
            hammers.append(game["hammer"])
            end = {"end": number, "team": RED if a else BLUE if b else None, "points": a + b}
            game = client.post(f"{path}/ends", json=end | {"if_revision": game["revision"]}).json
        assert [game["totals"][RED], game["totals"][BLUE]] == official["total"], official["id"]
        assert game["finished"] == (len(official["ends"]) >= official["scheduled_ends"]), official["id"]
        if "hammer_by_end" in official:
            assert hammers == [colour[team] for team in official["hammer_by_end"]], official["id"]
            hammers_checked += len(hammers)
    assert (len(games), hammers_checked) == (213, 737)


def test_a_game_from_start_to_result_and_back(client):
    path = start(client, ends=2)
    client.post(f"{path}/ends", json={"end": 1, "team": BLUE, "points": 2})
    client.post(f"{path}/ends", json={"end": 2, "team": None, "points": 0})
    game = client.put(f"{path}/ends/1", json={"team": RED, "points": 3}).json
    assert game == client.get(path).json == client.get(f"{API}/state").json["game"]
    assert [[end[key] for key in ("first", "team", "points", "state")] for end in game["ends"]] == [
        [RED, RED, 3, "final"],
        [RED, None, 0, "final"],
    ]
    outcome = [game[key] for key in ("revision", "totals", "hammer", "finished", "result", "winner")]
    assert outcome == [4, {RED: 3, BLUE: 0}, BLUE, True, "won", RED]
    assert client.post(f"{path}/undo", json={}).json["winner"] == BLUE
    assert client.post(f"{path}/undo").json["result"] is None


def test_the_opening_draw_then_a_removed_stone_and_a_concession(client):
    path = start(client, game="table", first=None, options={"world_curling_guard_zone": True})
    game = client.post(f"{path}/opening-draw", json={"team": BLUE}).json
    assert (game["hammer"], game["draw_winner"], game["options"]["free_guard_zone"]) == (None, BLUE, True)
    assert client.put(f"{path}/ends/1/first", json={"team": RED}).json["hammer"] == BLUE
    game = client.post(f"{path}/ends/1/calls", json={"kind": "removed", "team": RED}).json
    assert game["calls"][0]["message"] == "Take off one red stone."
    assert client.put(f"{path}/ends/1/shots", json={"shots": 3}).json["pieces_left"] == {RED: 6, BLUE: 7}
    assert client.post(f"{path}/ends/1/replay").json["calls"] == []
    assert client.put(f"{path}/names", json={"names": ["Cats", ""]}).json["teams"][1]["label"] == "Blue"
    assert client.post(f"{path}/concede", json={"team": RED}).json["winner"] == BLUE


def test_words_as_people_type_them_mean_the_same(client):
    teams = [{"colour": " Red", "name": "  The\r\n Ants "}, {"colour": "BLUE"}]
    body = b"\xef\xbb\xbf" + json.dumps({"game": "Table", "teams": teams, "first": "Blue"}).encode()
    game = client.post(f"{API}/games", data=body, content_type="application/json").json
    assert (game["scheduled_ends"], game["pieces"], game["teams"][0]["name"]) == (8, 8, "The Ants")


@pytest.mark.parametrize(
    ("method", "path", "body", "status", "words"),
    [
        ("POST", "{game}/ends", {"end": 2, "team": RED, "points": 1}, 409, "end 1, not end 2"),
        ("POST", "{game}/ends", {"end": 1, "team": RED, "points": 1, "if_revision": 0}, 409, "just changed"),
        ("POST", "{game}/ends", {"end": 1, "team": RED, "points": 5}, 400, "1 to 4"),
        ("POST", "{game}/ends", {"end": 1, "team": RED, "points": True}, 400, '"points" is wrong'),
        ("POST", "{game}/ends", {"end": 1, "team": "pink", "points": 1}, 400, '"team" is wrong'),
        ("POST", "{game}/ends", {"team": RED, "points": 1}, 400, '"end" is missing'),
        ("POST", "{game}/ends", [], 400, "JSON object"),
        ("PUT", "{game}/ends/1", {"team": RED, "points": 1}, 404, "not been played"),
        ("POST", "{game}/undo", {}, 409, "nothing to undo"),
        ("PATCH", "{game}", None, 405, "method"),
        ("GET", f"{API}/games/none", None, 404, "no such game"),
        ("GET", f"{API}/games?limit=x", None, 400, "limit"),
        ("GET", f"{API}/nothing", None, 404, "nothing at this address"),
        ("GET", f"{API}/camera/preview.jpg", None, 404, "no camera"),
        ("POST", f"{API}/games", new_game(options={"free_gaurd_zone": True}), 400, "not a known field"),
        ("POST", f"{API}/games", new_game(ends=10**30), 400, "999"),
        (
            "POST",
            f"{API}/games",
            new_game(teams=[{"colour": RED, "name": "x" * 41}, {"colour": BLUE}]),
            400,
            "40",
        ),
        ("POST", f"{API}/games", new_game(note="x" * 200_000), 413, "100 kB"),
    ],
)
def test_a_refusal_is_one_sentence_and_changes_nothing(client, method, path, body, status, words):
    game = start(client)
    before = client.get(f"{API}/state").json
    answer = client.open(path.format(game=game), method=method, json=body)
    assert answer.status_code == status
    assert words in answer.json["error"]
    assert client.get(f"{API}/state").json == before


ANY = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=5)
    | st.sampled_from([RED, 1, [], {}])
)
FIELDS = ["end", "team", "points", "if_revision", "kind", "answer", "shots", "names", "measurement"]


def test_no_body_causes_a_server_error():
    with Session() as session:
        client = create_app(session).test_client()
        game = start(client)
        routes = [
            ("POST", "ends"),
            ("PUT", "ends/1"),
            ("POST", "ends/1/calls"),
            ("PUT", "names"),
            ("PUT", "calls/1"),
        ]

        @given(st.dictionaries(st.sampled_from(FIELDS), ANY))
        def send(changes):
            body = {"end": 1, "team": RED, "points": 1, "kind": "late_sweep", "answer": "leave"} | changes
            for method, path in routes:
                assert client.open(f"{game}/{path}", method=method, json=body).status_code < 500

        send()


def test_history_comes_in_pages_and_an_old_game_can_be_resumed(client, session):
    ids = [on_table(session, terms(), (RED, points)).id for points in (1, 2, 3)]
    page = client.get(f"{API}/games?limit=2").json
    assert ([game["totals"][RED] for game in page["games"]], page["more"]) == ([3, 2], True)
    page = client.get(f"{API}/games?limit=2&before={ids[1]}").json
    assert ([game["id"] for game in page["games"]], page["more"]) == ([ids[0]], False)
    client.put(f"{API}/games/{ids[0]}/ends/1", json={"team": RED, "points": 4})
    assert client.get(f"{API}/games").json["games"][2]["totals"][RED] == 4
    client.post(f"{API}/games/{ids[0]}/resume")
    assert client.get(f"{API}/state").json["game"]["id"] == ids[0]
    client.post(f"{API}/practice")
    assert client.get(f"{API}/state").json["game"] is None


def test_games_move_to_another_table_by_export_and_import(client, session):
    game = on_table(session, terms(), (RED, 2))
    export = client.get(f"{API}/export.json")
    assert export.headers["Content-Disposition"].startswith("attachment")
    assert f"{game.id}," in client.get(f"{API}/export.csv").text
    with Session() as other:
        there = create_app(other).test_client()
        assert there.post(f"{API}/import", data=export.data).json == {"imported": 1, "already_here": 0}
        again = there.post(f"{API}/import", data={"file": (io.BytesIO(export.data), "games.json")})
        assert again.json == {"imported": 0, "already_here": 1}
        assert other.game(game.id) == game


def test_an_import_counts_the_voided_games_and_the_pictures_that_it_brings(client, session):
    client.delete(f"{API}/games/{on_table(session, terms(), (RED, 2)).id}", json={})
    session.attachments.keep_picture(b"a picture")
    with Session() as other:
        answer = (
            create_app(other).test_client().post(f"{API}/import", data=client.get(f"{API}/export.zip").data)
        )
    assert answer.json == {"imported": 1, "already_here": 0, "voided": 1, "pictures": 1}


def test_a_close_end_is_called_aloud_with_its_gap_in_words(client, session, close_reading):
    game = session.start(terms("table"))
    score = close_reading.decision.score
    session.score_end(game.id, EndScored(1, score.team, score.points), close_reading)
    assert ". It came down to a hair. " in client.get(f"{API}/state").json["game"]["spoken"]


def test_a_games_date_comes_from_the_tablet_when_the_box_is_behind(client):
    answer = client.post(f"{API}/games", json=new_game(), headers={"X-Client-Time": "4102488000000"})
    assert answer.json["started_at"].startswith("2100-01-01")


def test_a_write_that_is_sent_again_with_its_key_is_done_once(client, session):
    game = on_table(session, terms(), (RED, 1), (RED, 2), (RED, 3))
    answers = [client.post(f"{API}/games/{game.id}/undo", headers={"Idempotency-Key": key}) for key in "aab"]
    assert [answer.json["totals"][RED] for answer in answers] == [3, 3, 1]


def test_a_refused_write_may_be_sent_again_with_its_key(client, session):
    game, key = session.start(terms()), {"Idempotency-Key": "a"}
    assert client.post(f"{API}/games/{game.id}/undo", headers=key).status_code == 409
    session.apply(game.id, EndScored(1, RED, 1))
    assert client.post(f"{API}/games/{game.id}/undo", headers=key).status_code == 200


def test_a_new_game_can_insist_on_which_game_it_replaces(client, session):
    old = session.start(terms())
    session.start(terms())  # another game, at the same revision
    answer = client.post(f"{API}/games", json=new_game(if_game=old.id, if_revision=1))
    assert (answer.status_code, answer.json["stale"]) == (409, True)


def test_an_import_past_the_limit_gets_413_and_one_on_a_full_disk_507(client, monkeypatch):
    monkeypatch.setattr("web.routes.exchange.MAX_JSON_BYTES", 10)
    assert client.post(f"{API}/import", data=b" " * 11).status_code == 413
    monkeypatch.setattr("web.routes.exchange.import_export", Mock(side_effect=OSError(errno.ENOSPC, "full")))
    assert client.post(f"{API}/import", data=b"{}").status_code == 507


def next_state(stream):
    return json.loads(next(stream).decode().splitlines()[0].removeprefix("data: "))


def test_the_stream_gives_the_whole_state_at_once_and_after_each_change(client, session):
    game = session.start(terms())
    with client.get(f"{API}/events") as answer:
        stream = iter(answer.response)
        assert (answer.mimetype, next_state(stream)) == ("text/event-stream", client.get(f"{API}/state").json)
        session.apply(game.id, EndScored(1, BLUE, 2))
        assert next_state(stream)["game"]["totals"][BLUE] == 2


def test_with_every_stream_taken_a_screen_still_gets_the_state_and_a_closed_one_frees_its_place(
    session, monkeypatch
):
    monkeypatch.setattr("web.routes.stream.MAX_STREAMS", 1)
    monkeypatch.setattr("web.routes.stream.HEARTBEAT_S", 0.001)
    client = create_app(session).test_client()
    for _ in range(2):
        with client.get(f"{API}/events") as held:
            stream = iter(held.response)
            assert next_state(stream) == next_state(stream)  # the second is a heartbeat
            assert client.get(f"{API}/events").text.count("data: ") == 1
