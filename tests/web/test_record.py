"""An end keeps a true record: its page, the recap, the overlay and its report all agree with its score."""

import math
import random
import re
from dataclasses import replace
from types import SimpleNamespace

import cv2
import pytest
from playwright.sync_api import expect

from calibration.imaging import encode_jpeg
from scenes import render
from scorer.images.decode import read_picture
from scorer.live.report_replay import replay_report
from scorer.rules import events as e
from scorer.rules.end import EndScore
from scorer.session import Session
from scorer.storage.pending import KEPT_PHOTOS
from scorer.storage.report import read_report
from tests.playing import BLANK, BLUE, RED, seen_shots, terms
from tests.web.photos import API, CLOSE, COINS, PLAIN, detect, edit, patch, plain_px, post, send
from web import create_app

SCORES = [BLANK, (RED, 1), (RED, 2), (BLUE, 1), (BLUE, 3)]


@pytest.fixture
def game(session):
    return session.start(terms(ends=1, draw_allowed=True))


def record(client, view, score=None):
    """Records the photo's end, by hand if a score is given, and gives that end's address."""
    score = {"team": score[0], "points": score[1]} if score else view["score"]
    ends = f"{API}/games/{view['game_id']}/ends"
    answer = client.post(ends, json={"end": view["end"], "measurement": view["id"], **score})
    assert answer.status_code == 200, answer.json
    return f"{ends}/{view['end']}"


def history(end):
    return [(change["team"], change["points"], change["message"]) for change in end["changes"]]


def report_of(client, address):
    return read_report(client.get(f"{address}/report.zip").data)


def test_an_end_keeps_the_photos_own_call_and_then_each_correction(game, client, monkeypatch):
    detect(monkeypatch, (RED, 20, 0), (RED, -40, 0), (BLUE, 0, 60), (RED, 0, -90))
    view = send(client).json
    for place in ((20, 0), (-40, 0)):
        view = edit(client, view, edit="mark", colour=BLUE, px=plain_px(*place))
    address = record(client, view)
    end, report = client.get(address).json, report_of(client, address)
    assert history(end) == [
        (RED, 2, "The photo's own reading."),
        (BLUE, 1, "A player made a red coin blue."),
        (BLUE, 3, "A player made a red coin blue."),
        (BLUE, 3, "A player recorded it from the photo, as corrected."),
    ]
    assert end["evidence"]["gap"]["message"].startswith(
        "Blue wins its third point by a whole coin. The gap is 30"
    )
    assert ((report.call.team, report.call.points), len(report.corrections)) == ((RED, 2), 2)
    assert replay_report(report).score == report.correction == EndScore(BLUE, 3)


def test_the_report_of_a_large_photo_replays_a_tapped_house_and_a_correction(game, client, monkeypatch):
    def pixel(x_mm, y_mm):
        return [2.5 * float(value) for value in CLOSE.pixel(x_mm, y_mm)]

    monkeypatch.setattr("calibration.locate.search", lambda *_, **__: [])
    view = send(client, encode_jpeg(cv2.resize(render(CLOSE), None, fx=2.5, fy=2.5))).json
    view = edit(client, view, edit="house", centre_px=pixel(3, -2), ring_px=pixel(0, 103))
    view = edit(client, view, edit="mark", colour=RED, px=pixel(0, -32))
    report = report_of(client, record(client, view))
    assert (report.call.status, report.corrections[0]) == ("no_house", "A player marked the house.")
    assert replay_report(report).score == report.expected == EndScore(RED, 3)


def test_the_report_of_a_still_replays_what_live_play_had_been_told(game, session, monkeypatch):
    told = detect(monkeypatch, (BLUE, 30, 0), (RED, 0, 30.7), (RED, -50, 0), ruled_closer=((1, 0),))
    detect(monkeypatch, (BLUE, 30, 0), (BLUE, 0, 30.7), (BLUE, 0, -5))
    camera = SimpleNamespace(still=lambda: read_picture(PLAIN), read_still=lambda _: told)
    client = create_app(session, camera=camera).test_client()
    view = client.post(f"{API}/measurements", data={"source": "camera"}).json
    report = report_of(client, record(client, view))
    assert replay_report(report).score == EndScore(**view["score"]) == EndScore(RED, 1)


def test_a_ruling_stands_beside_the_gap_that_the_photo_measured(game, client, monkeypatch):
    detect(monkeypatch, (BLUE, 30, 0), (RED, 0, 30.7), (BLUE, -39, 0))
    view = edit(client, send(client).json, edit="closer", px=plain_px(0, 30.7), than_px=plain_px(30, 0))
    address = record(client, view)
    gap = client.get(address).json["evidence"]["gap"]["message"]
    assert gap.startswith("A player ruled red closer; the photo measured blue closer by 0.7")
    assert client.get(f"{API}/state").json["game"]["recap"]["closest"]["message"] == f"End 1: {gap}"
    assert replay_report(report_of(client, address)).score == EndScore(RED, 1)


def test_a_ruling_that_decides_nothing_does_not_hide_a_gap_that_is_too_close(game, client, monkeypatch):
    detect(monkeypatch, (BLUE, 30, 0), (RED, 0, 30.01), (BLUE, -80, 0), (RED, 0, -80.5))
    view = edit(client, send(client).json, edit="closer", px=plain_px(0, -80.5), than_px=plain_px(-80, 0))
    gap = client.get(record(client, view)).json["evidence"]["gap"]["message"]
    assert gap.startswith("The gap between blue and red is only a hair. The gap is 0.01")


def test_when_four_coins_count_the_gap_is_the_fourths(game, client, monkeypatch):
    blues = [(BLUE, 0, 10), (BLUE, 30, -10), (BLUE, -45, 0), (BLUE, 0, -60)]
    position = detect(monkeypatch, *blues, (RED, 0, 66))
    blurred = replace(position.pieces[2], sd=0.03)  # so that its wider gap is the less certain
    detect(monkeypatch, *position.pieces[:2], blurred, *position.pieces[3:])
    end = client.get(record(client, send(client).json)).json
    assert end["evidence"]["gap"]["message"].startswith(
        "Blue wins its fourth point by a quarter of a coin. The gap is 6.0"
    )


def test_a_score_by_hand_is_no_photos_though_it_keeps_the_photo(game, client, session, monkeypatch):
    detect(monkeypatch, (RED, 50, 0), obstructions=(patch("hand", 0, 10),))
    end = client.get(record(client, send(client).json, (BLUE, 2))).json
    assert history(end)[-1] == (BLUE, 2, "A player entered it by hand, with the photo attached.")
    assert (end["pieces"], end["evidence"]["pieces"][0]["counts"]) == ([], False)
    assert session.pictures.has(end["picture"])


def test_a_score_by_hand_follows_the_cameras_own_reading(game, client, session, close_reading):
    session.apply(game.id, e.EndScored(1, BLUE, 2))
    session.attach_evidence(game.id, 1, close_reading)
    end = client.get(f"{API}/games/{game.id}/ends/1").json
    assert history(end) == [(RED, 1, "The camera's own reading."), (BLUE, 2, "A player entered it by hand.")]
    assert (end["evidence"]["gap"], end["pieces"]) == (None, [])


def test_a_photo_read_in_other_colours_than_the_games_can_be_scored_by_hand(game, client, monkeypatch):
    detect(monkeypatch, ("green", 50, 0))
    end = client.get(record(client, send(client, form=COINS | {"teams": "green,blue"}).json, (RED, 1))).json
    assert end["evidence"]["message"] == "This picture was read as 1 for green, which was overruled."


def test_a_measured_photo_and_its_corrections_outlast_a_restart(tmp_path, monkeypatch):
    detect(monkeypatch, (RED, 20, 0), (BLUE, 0, 60))
    with Session(tmp_path) as session:
        session.start(terms())
        client = create_app(session).test_client()
        view = edit(client, send(client).json, edit="remove", px=plain_px(20, 0))
    with Session(tmp_path) as session:
        client = create_app(session).test_client()
        assert client.get(f"{API}/measurements/{view['id']}").json == view
        end = client.get(record(client, view)).json
        assert (session.pictures.has(end["picture"]), len(history(end)), end["by_hand"]) == (True, 3, False)


def test_it_outlasts_other_peoples_photos_and_once_it_is_gone_record_says_so(game, client, monkeypatch):
    monkeypatch.setattr("scorer.session.measurements.KEPT_BYTES", 0)
    detect(monkeypatch, (RED, 20, 0))
    gone, kept, *_ = (send(client).json for _ in range(KEPT_PHOTOS + 1))
    end = {"end": 1, "measurement": gone["id"], **gone["score"]}
    assert "measure it again" in client.post(f"{API}/games/{game.id}/ends", json=end).json["error"]
    assert client.get(record(client, kept)).json["picture"]


class RandomEdits:
    """Scores a game's one end again and again, by photo, ruling and hand, with Undo and conceding."""

    def __init__(self, client, session, monkeypatch, seed):
        self.client, self.session, self.monkeypatch = client, session, monkeypatch
        self.dice = random.Random(seed)
        self.id = session.start(terms(ends=1, draw_allowed=True)).id
        self.address = f"{API}/games/{self.id}/ends/1"
        self.shown = None  # the score that Measure gave for the photo that was last recorded
        session.apply(self.id, *seen_shots(1, (0.3, 0), (0.1, 0.2)))  # 1 lies for blue

    def step(self):
        team, points = self.dice.choice(SCORES)
        score, game = {"team": team, "points": points}, self.session.game(self.id)
        if game.finished and (game.conceded_by or self.dice.random() < 0.7):
            self.client.post(f"{API}/games/{self.id}/undo")
        elif game.finished:
            self.client.put(self.address, json=score)
        elif (way := self.dice.random()) < 0.1:
            self.client.post(f"{API}/games/{self.id}/concede", json={"team": team or RED})
        elif way < 0.2:
            self.client.post(f"{API}/games/{self.id}/ends", json={"end": 1, **score})
        else:
            view = self.corrected_photo()
            self.shown = EndScore(**view["score"])
            record(self.client, view, (team, points) if way < 0.4 or view["status"] != "scored" else None)
        return self.session.game(self.id)

    def corrected_photo(self):
        dice, places = self.dice, []
        for turn in range(dice.randint(2, 4)):  # a quarter turn apart, so that they never overlap
            distance_mm = dice.choice([30, 30.7, 55, 80]) + 0.01 * turn
            places.append(
                (distance_mm * math.cos(turn * math.pi / 2), distance_mm * math.sin(turn * math.pi / 2))
            )
        hand = (patch("hand", 70, 70),) * (dice.random() < 0.2)
        detect(self.monkeypatch, *((dice.choice([RED, BLUE]), *place) for place in places), obstructions=hand)
        view = send(self.client).json
        for _ in range(dice.randint(0, min(3, len(places) - 1))):
            one, other = (piece["px"] for piece in dice.sample(view["pieces"], 2))
            corrections = [
                {"edit": "mark", "colour": dice.choice([RED, BLUE]), "px": one},
                {"edit": "remove", "px": one},
                {"edit": "closer", "px": one, "than_px": other},
                {"edit": "in_play", "px": one, "holds": False},
                {"edit": "complete"},
            ]
            view = edit(self.client, view, **dice.choice(corrections))
            if dice.random() < 0.15:
                view = post(self.client, view, "undo")
        return view


def claims(text):
    """Each team that the text says is closer, or has a point at stake."""
    return {team.lower() for team in re.findall(r"(?i)(red|blue) (?:is closer|wins its|misses its)", text)}


@pytest.mark.parametrize("seed", range(4))
def test_after_any_edits_the_end_the_recap_and_the_report_agree_with_the_score(
    seed, client, session, monkeypatch
):
    edits = RandomEdits(client, session, monkeypatch, seed)
    for _ in range(50):
        if not (game := edits.step()).ends:
            continue
        end, recap = client.get(edits.address).json, client.get(f"{API}/state").json["game"]["recap"]
        team, points = game.ends[0].team, game.ends[0].points
        assert history(end)[-1][:2] == (end["team"], end["points"]) == (team, points)
        assert (recap["swing"] is not None) == ((team, points) == (BLUE, 1))
        if not end["evidence"]:
            continue
        counting = [piece["colour"] for piece in end["evidence"]["pieces"] if piece["counts"]]
        assert counting == [team] * points * (edits.shown == EndScore(team, points))
        assert claims(str([end["evidence"], recap])) <= {team}
        report = report_of(client, edits.address)
        assert (report.expected, replay_report(report).score) == (EndScore(team, points), edits.shown)


def test_after_any_edits_the_pages_agree_with_the_score(client, session, monkeypatch, url, open_page):
    edits = RandomEdits(client, session, monkeypatch, seed=4)
    client.post(f"{API}/games/{edits.id}/ends", json={"end": 1, "points": 0})
    page, scoreboard, overlay = (
        open_page(url + path) for path in (f"/games/{edits.id}/ends/1", "/", "/overlay")
    )
    for _ in range(24):
        game = edits.step()
        expect(overlay.locator(".side b")).to_have_text([str(total) for total in game.totals.values()])
        stage = {"conceded": "Conceded", None: "End 1 of 1"}.get(game.result, "Final score")
        expect(overlay.locator(".stage")).to_have_text(stage)
        expect(overlay.locator(".side:has-text('Winner') bdi")).to_have_text(
            [game.winner.capitalize()] if game.winner else []
        )
        if not game.ends:
            expect(page.locator("#summary")).to_have_text("End 1 is no longer recorded.")
            continue
        team, points = game.ends[0].team, game.ends[0].points
        words, end = (
            f"{team.capitalize()} scores {points}" if team else "Blank end",
            client.get(edits.address).json,
        )
        expect(page.locator("ol.story li")).to_have_count(len(end["changes"]))
        for part in ("#summary h2", "ol.story li:last-child bdi"):
            expect(page.locator(part)).to_have_text(words)
        assert page.locator("tr:has-text('counts')").count() in (0, points)
        expect(scoreboard.locator(".total text")).to_have_text([str(total) for total in game.totals.values()])
        assert claims(page.inner_text("#cards") + scoreboard.inner_text("#recap")) <= {team}
