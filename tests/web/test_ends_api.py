"""An end's evidence, its report, players' figures, and exports that carry them all."""

import io
import json
import math
import zipfile
from dataclasses import replace

import numpy as np
import pytest

from calibration.imaging import encode_jpeg
from calibration.layout import Layout, Line
from scorer.images.picture import Picture
from scorer.rules import events as e
from scorer.rules.diagram import ShotTrace
from scorer.rules.end import EndScore
from scorer.session import Invalid, Session
from scorer.session.evidence import MASK_GREY, PATH_TOLERANCE, crop_to_board, stored_trace
from scorer.storage.report import read_report
from tests.playing import BLUE, RED, new_game, on_table, seen_shots, terms
from web import create_app

API = "/api/v1"
PLAYERS = ("Ann", "Al"), ("Bo",)
FILES = {"end.json": b"{}", "rest-01.jpg": encode_jpeg(np.zeros((8, 8, 3), np.uint8))}


@pytest.fixture
def end(session, close_reading):
    """The address of an end that a camera followed and scored."""
    game = session.start(terms(names=("Ants", ""), players=PLAYERS))
    session.apply(
        game.id, *seen_shots(1, (0.5, 0), (0.1, 0.2, 1), (0, 0.1)), e.CallMade(1, "scratch", RED, 3)
    )
    session.score_end(game.id, e.EndScored(1, RED, 1, by="camera"), replace(close_reading, files=FILES))
    return f"{API}/games/{game.id}/ends/1"


def test_an_end_keeps_its_position_its_shots_and_every_score(end, client, close_reading):
    kept = client.get(end).json
    measured = [scored for scored in close_reading.decision.pieces if scored.in_play]
    assert [(p["colour"], p["distance"], p["counts"]) for p in kept["pieces"]] == [
        (scored.piece.colour, pytest.approx(scored.piece.distance, abs=2e-4), scored.counts)
        for scored in measured
    ]
    assert [(shot["team"], shot["player"], len(shot["pieces"])) for shot in kept["shots"]] == [
        (RED, "Ann", 1),
        (BLUE, "Bo", 1),
        (RED, "Al", 2),
    ]
    assert kept["shots"][1]["path"][-1] == [1.2, 0.1, 0.2]
    client.put(end, json={"team": BLUE, "points": 2})
    kept = client.get(end).json
    assert [(c["team"], c["points"], c["by"]) for c in kept["changes"]] == [
        (RED, 1, "camera"),
        (BLUE, 2, "player"),
    ]
    assert (kept["team"], kept["points"], kept["calls"][0]["kind"]) == (BLUE, 2, "scratch")
    for name in (kept["picture"], kept["evidence"]["closeup"]):
        assert client.get(f"{API}/pictures/{name}").mimetype == "image/jpeg"


def test_an_end_entered_by_hand_has_no_pieces_and_no_report_but_takes_a_photo(session, client):
    end = f"{API}/games/{on_table(session, terms(), (RED, 1)).id}/ends/1"
    assert client.put(f"{end}/picture", data=b"not a photo").status_code == 422
    client.put(f"{end}/picture", data=encode_jpeg(np.zeros((300, 400, 3), np.uint8)))
    kept = client.get(end).json
    assert (kept["pieces"], kept["shots"], session.pictures.has(kept["picture"])) == ([], [], True)
    assert "no call to report" in client.get(f"{end}/report.zip").json["error"]
    assert client.get(end[:-1] + "2").status_code == 404


def test_a_measured_ends_picture_cannot_be_replaced(end, client):
    assert (
        client.put(f"{end}/picture", data=encode_jpeg(np.zeros((300, 400, 3), np.uint8))).status_code == 409
    )


def test_a_path_is_thinned_without_changing_where_the_piece_was_at_any_time():
    times_s = np.linspace(0, 2, 120)
    path = np.column_stack([100 + times_s, -2.5 * (1 - times_s / 2) ** 2, 0.1 * times_s**2])
    kept = np.array(stored_trace(ShotTrace((), path), None).path)
    errors = np.hypot(*(np.interp(times_s, kept[:, 0], kept[:, axis]) - path[:, axis] for axis in (1, 2)))
    assert len(kept) < 20
    assert errors.max() < 1.2 * PATH_TOLERANCE


def test_a_report_holds_the_frames_the_call_and_the_correction_and_no_names(end, client, close_reading):
    client.put(end, json={"team": BLUE, "points": 4})
    content = client.get(f"{end}/report.zip").data
    report = read_report(content)
    assert (report.files, report.setup, report.expected) == (FILES, close_reading.setup, EndScore(BLUE, 4))
    assert EndScore(report.call.team, report.call.points) == close_reading.decision.score
    assert [file["name"] for file in client.get(f"{end}/report").json["files"]] == list(FILES)
    assert b"An" not in zipfile.ZipFile(io.BytesIO(content)).read("report.json")


def test_a_crop_shows_nothing_of_the_room_beyond_the_boards_edges(close_reading):
    edges = tuple(Line((math.cos(turn), math.sin(turn)), 0.3) for turn in np.arange(4) * np.pi / 2 + 0.7)
    board = replace(close_reading.decision.position.board, layout=Layout(edges=edges))
    white = Picture(np.full_like(close_reading.picture.bgr, 255))
    bgr, origin_px, scale = crop_to_board(white, board, 400)
    shown = board.camera.to_board((np.argwhere(bgr[..., 0] != MASK_GREY)[:, ::-1] + origin_px) / scale)
    assert 0.75 < max((shown @ edge.normal).max() for edge in edges) < 0.95


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    return content.getvalue()


def test_a_report_that_will_not_do_is_refused_with_its_cause(end, client):
    content = client.get(f"{end}/report.zip").data
    about = json.loads(zipfile.ZipFile(io.BytesIO(content)).read("report.json"))

    def described(**changes):
        return {"report.json": json.dumps(about | changes)}

    causes = {
        "cut short": content[:-30],
        "no report.json": zipped(FILES),
        "newer shotrock": zipped(described(version=2)),
        '"call.team" is missing': zipped(described(call={})),
        "impossible": zipped(described(setup=about["setup"] | {"pieces": 10**6})),
        "lost its photo": zipped(described(source="photo")),
        "more than 64 files": zipped(described() | {f"{number}.jpg": "" for number in range(65)}),
        "more than 136 files": zipped({str(number): "" for number in range(1000)}),
        "larger than 4 MB": zipped(described() | {"rest.jpg": bytes(4_000_001)}),
        "unpacks to more than 30 MB": zipped({"rest.jpg": bytes(30_000_001)}),
    }
    for cause, bad in causes.items():
        with pytest.raises(Invalid, match=cause):
            read_report(bad)
    in_a_folder = zipped(
        {f"end 1/{name}": file for name, file in (described() | FILES | {"../x": ""}).items()}
    )
    assert read_report(in_a_folder) == read_report(content)


@pytest.mark.parametrize("suffix", ["json", "zip"])
def test_an_export_imports_whole(suffix, end, client, session):
    client.delete(f"{API}/games/{session.start(terms()).id}")
    with Session() as other:
        there = create_app(other).test_client()
        assert (
            there.post(f"{API}/import", data=client.get(f"{API}/export.{suffix}").data).json["imported"] == 2
        )
        for path in (f"{API}/games", f"{API}/games?voided=true", f"{API}/player?name=Ann"):
            assert there.get(path).json == client.get(path).json
        kept = client.get(end).json
        assert there.get(end).json == kept | {"has_report": suffix == "zip"}
        assert other.pictures.read(kept["picture"]) == (
            session.pictures.read(kept["picture"]) if suffix == "zip" else None
        )


def test_players_figures_follow_corrections_and_voiding(session, client):
    first = on_table(session, terms(ends=1, players=PLAYERS), (RED, 2))
    second = on_table(session, terms(ends=1, players=(("bo",), ("Ann",))), (RED, 1))

    def standings():
        return [
            (each["name"], each["games"], each["wins"])
            for each in client.get(f"{API}/players").json["players"]
        ]

    assert standings() == [("Ann", 2, 1), ("bo", 2, 1), ("Al", 1, 1)]
    session.apply(second.id, e.EndCorrected(1, BLUE, 3))
    ann = client.get(f"{API}/player?name=ANN").json
    assert ann["against"] == [{"name": "bo", "games": 2, "wins": 2, "losses": 0, "draws": 0}]
    assert (ann["points_with_hammer"], ann["points_without_hammer"], ann["steals"], ann["shots"]) == (
        3,
        2,
        1,
        0,
    )

    assert client.delete(f"{API}/games/{second.id}").json["voided"]
    assert standings() == [("Al", 1, 1), ("Ann", 1, 1), ("Bo", 1, 0)]
    assert [game["id"] for game in client.get(f"{API}/games?player=ann").json["games"]] == [first.id]
    assert client.get(f"{API}/state").json["game"] is None
    assert second.id not in client.get(f"{API}/games").text + client.get(f"{API}/export.csv").text
    client.post(f"{API}/games/{second.id}/restore")
    assert standings() == [("Ann", 2, 2), ("bo", 2, 0), ("Al", 1, 1)]


def test_a_players_camera_figures_say_how_many_shots_they_rest_on(end, client):
    [figures] = client.get(f"{API}/player?name=Ann").json["by_game"]
    assert [figures[name] for name in ("shots", "stops", "mean_distance")] == [1, 1, 0.5]


def test_a_new_game_takes_players_and_says_whose_throw_it_is(client):
    teams = [{"colour": RED, "players": [" Ann  Lee", "Al"]}, {"colour": BLUE, "players": ["Bo"]}]
    game = client.post(f"{API}/games", json=new_game(teams=teams)).json
    assert (game["player"], game["teams"][0]["label"]) == ("Ann Lee", "Ann Lee & Al")
    teams[1]["players"] = ["al"]
    assert client.post(f"{API}/games", json=new_game(teams=teams)).json["field"] == "teams.1.players"
