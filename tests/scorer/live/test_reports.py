"""An end's report reproduces its call."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from typer.testing import CliRunner

from scorer.live.controller import Follower
from scorer.live.report_replay import replay_report
from scorer.rules.allowed import Invalid
from scorer.scoring.corrections import Correction
from scorer.session import Session
from scorer.storage.report import read_report, write_report
from shotrock.cli import app
from tests.scorer.live.videos import CONFIG, FPS, TERMS, one_end

REPORTS = sorted((Path(__file__).parents[2] / "reports").glob("*.zip"))


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_a_saved_report_reads_as_the_players_recorded_it(path):
    report = read_report(path)
    assert replay_report(report).score == report.expected


@pytest.fixture(scope="module")
def report():
    """Of an end in which the players added a red stone on the button after the last shot."""
    with Session(None, CONFIG) as session:
        session.start(TERMS)
        follower, is_corrected = Follower(session), False
        for count, bgr in enumerate(one_end()):
            follower.see(bgr, count / FPS)
            if len(session.snapshot.game.play.shots) == 2 and not is_corrected:
                follower.correct(Correction("add", colour="red", at=(0.0, 0.0)))
                is_corrected = True
        [end] = session.snapshot.game.ends
        assert (end.team, end.points) == ("red", 1)
        assert [(step.by, step.team == "red") for step in end.evidence.steps] == [
            ("camera", False),
            ("player", True),
        ]
        return read_report(session.attachments.frames.read(end.evidence.frames)).of_end(end)


def test_replay_reproduces_the_call_with_the_players_corrections(report, tmp_path):
    (tmp_path / "report.zip").write_bytes(write_report(report))
    game = json.loads(CliRunner().invoke(app, ["replay", str(tmp_path / "report.zip"), "--json"]).output)
    assert report.corrections == ("A player added a red stone.",)
    assert game["ends"] == [{"first": "yellow", "team": "red", "points": 1, "shots": 2}]
    assert (game["calls"], game["expected"]["team"]) == ([{"end": 1, "shot": 2, "kind": "back_line"}], "red")


@pytest.mark.parametrize(
    ("name", "content"), [("end.json", b"{}"), ("end.json", b"[" * 9999), ("end.json", None), ("jpg", b"x")]
)
def test_a_damaged_report_gets_one_sentence(report, name, content):
    files = {key: content if key.endswith(name) else file for key, file in report.files.items()}
    with pytest.raises(Invalid, match="damaged"):
        replay_report(replace(report, files={key: file for key, file in files.items() if file}))
