"""Profiles as people edit and editors save them."""

import os
import tomllib
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.profile import Profile, ProfileError, load_last_good, load_profile, save_profile, spare_copy
from calibration.taught import IgnoredSpot, TeamSample
from scorer.config_parsing import read_profile

VERSION_1 = Path(__file__).parent / "fixtures" / "profile-v1.toml"
PLAIN = 'version = 1\ngame = "coin"\nteams = ["red", "blue"]\nhouse_mm = 240\npiece_mm = 30.6\n'
MEANT = Profile(game="coin", teams=("red", "blue"), house_mm=240, piece_mm=30.6)
LENS = "[lens]\nsize_px = [640, 480]\nfocal_px = 500\nprincipal_px = [320, 240]\n"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "board.toml"


def holds(whole, part):
    if isinstance(part, dict):
        return all(holds(whole[key], value) for key, value in part.items())
    if isinstance(part, list):
        return all(holds(*pair) for pair in zip(whole, part, strict=True))
    return whole == part


def test_a_version_1_profile_opens_whole_and_survives_a_save(path):
    save_profile(path, read_profile(VERSION_1))
    stored, again = tomllib.loads(VERSION_1.read_text()), tomllib.loads(path.read_text())
    assert holds(again.pop("mounting"), stored.pop("mounting"))
    assert stored == again


def test_what_players_taught_is_kept_beside_all_that_was_there(path):
    path.write_bytes(VERSION_1.read_bytes())
    taught = {
        "team_samples": (TeamSample("red", (30, 40, 200)), TeamSample("blue", (190, 80, 20))),
        "ignored_spots": (IgnoredSpot(0.0, 0.1, (0, 0, 0)),),
    }
    profile = read_profile(path).model_copy(update=taught)
    save_profile(path, profile)
    assert read_profile(path) == profile
    save_profile(path, read_profile(VERSION_1))
    assert read_profile(path) == read_profile(VERSION_1)


SAVED_AS = {
    "byte-order mark": PLAIN.encode("utf-8-sig"),
    "UTF-16": PLAIN.encode("utf-16"),
    "CRLF": PLAIN.replace("\n", "\r\n").encode(),
    "CR": PLAIN.replace("\n", "\r").encode(),
    "capitals": PLAIN.upper().encode(),
    "title case": PLAIN.title().encode(),
    "keys as flags": PLAIN.replace("_", "-").encode(),
    "no version": PLAIN.replace("version = 1", "").encode(),
    "no last line end": PLAIN.strip().encode(),
    "teams as one text": PLAIN.replace('["red", "blue"]', '"Red, blue"').encode(),
    "units": PLAIN.replace("240", '"24 cm"').replace("30.6", '"30,6 mm"').encode(),
}


@pytest.mark.parametrize("form", SAVED_AS)
def test_it_loads_the_same_however_it_was_saved(form, path):
    path.write_bytes(SAVED_AS[form])
    assert read_profile(path) == MEANT


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (PLAIN.replace("version = 1", "version = 2"), 1, "newer shotrock"),
        (PLAIN.replace("version = 1", 'version = "one"'), 1, "version must be 1"),
        (PLAIN.replace('"coin"', '"darts"'), 2, "choose from coin, table, ice"),
        (PLAIN.replace('"coin"', "coin"), 2, "needs quotation marks"),
        (PLAIN.replace('"coin"', "\u201ccoin\u201d"), 2, "curly"),
        (PLAIN.replace('"blue"', '"pink"'), 3, "cannot be 'pink'"),
        (PLAIN.replace('"blue"', '"RED"'), 3, "different colours"),
        (PLAIN.replace("house_mm", "huose_mm"), 4, "it may be house_mm"),
        (PLAIN.replace("240", "-240"), 4, "house_mm must be between"),
        (PLAIN.replace("240", "nan"), 4, "house_mm must be between"),
        (PLAIN.replace("240", "9" * 400), 4, "house_mm must be between"),
        (PLAIN.replace("240", "true"), 4, "must be a number"),
        (PLAIN.replace("240", '"1,240"'), 4, "could be 1240 or 1.240"),
        (PLAIN.replace("30.6", "30,6"), 5, "decimal point"),
        (PLAIN + "house_mm = 200\n", 6, "given twice"),
        (PLAIN + "House-MM = 200\n", 6, "given twice"),
        (PLAIN + "pieces = 0\n", 6, "whole number from 1"),
        (PLAIN + "focal_px = 500\n", 6, r"under \[lens\]"),
        (PLAIN + '[[team_samples]]\nteam = "red"\nbgr = [0, 0, 300]\n', 6, "from 0 to 255"),
        (PLAIN + "[[ignored_spots]]\ndistance = 1\nradius = 0\nbgr = [0, 0, 0]\n", 6, "radius above 0"),
        (PLAIN + "[[ignored_spots]]\ndistance = nan\nradius = 1\nbgr = [0, 0, 0]\n", 7, "finite"),
        (PLAIN + "lens = 5\n", 6, r"a \[lens\] section"),
        (PLAIN + "[table]\npieces = 4\n", 6, "table is not a setting"),
        (PLAIN + LENS.replace("focal_px = 500\n", ""), 6, "lens.focal_px is missing"),
        (PLAIN + LENS.replace("640, 480", "640"), 7, "too few values"),
        (PLAIN + LENS.replace("500", "0"), 8, "lens.focal_px should be greater than 0"),
        (PLAIN + LENS + "pieces = 4\n", 10, "move pieces above"),
        (VERSION_1.read_text().replace("offset = 1.3", 'offset = "far"'), 48, "sides.offset should be a"),
    ],
    ids=lambda value: "" if "\n" in str(value) else None,
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"], ids=["LF", "CRLF"])
def test_a_mistake_is_named_with_its_line(text, line, words, line_end, path):
    path.write_bytes(text.replace("\n", line_end).encode())
    with pytest.raises(ProfileError, match=f"board.toml, line {line}: .*{words}"):
        read_profile(path)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (bytes(4096), "empty"),
        ('game = "coin"\nname = "Café"'.encode("cp1252"), "line 2: this is not UTF-8"),
        (b"#" * 300_000, "too large"),
        (b"a = " + b"[" * 5000, "not TOML"),
        (b"a." * 30_000 + b"a = 1", "too many settings"),
        (b"pieces = 4\n[" + b"'a' . " * 3000 + b"a]", "line 2: no setting has so many dots"),
        (b"".join(b"a.b%d = 1\n" % number for number in range(9000)), "too many settings"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_that_is_no_profile_says_why(content, words, path):
    path.write_bytes(content)
    with pytest.raises(ProfileError, match=words):
        load_profile(path)


def test_saving_keeps_a_persons_comments_and_spelling(path):
    path.write_text('# measured twice\nGame = "coin"  # the small board\npieces = 4\n' + LENS)
    save_profile(path, load_profile(path).model_copy(update={"house_mm": 200.0, "pieces": None}))
    assert path.read_text().startswith('# measured twice\nGame = "coin"  # the small board\n')
    again = load_profile(path)
    assert (again.house_mm, again.pieces, again.lens.focal_px) == (200, None, 500)


def test_a_save_that_fails_leaves_the_old_profile_and_no_litter(path, monkeypatch):
    save_profile(path, MEANT)

    def disk_full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(OSError, match="No space"):
        save_profile(path, Profile(game="table"))
    assert load_profile(path) == MEANT
    assert set(path.parent.iterdir()) == {path, spare_copy(path)}


@pytest.mark.parametrize("spoilt", [b"", bytes(300), b'version = 1\ngame = "co'])
def test_a_spoilt_profile_gives_way_to_its_last_save(spoilt, path):
    save_profile(path, Profile(game="table"))
    save_profile(path, MEANT)
    assert load_last_good(path) == (MEANT, None)
    path.write_bytes(spoilt)
    profile, fault = load_last_good(path)
    assert (profile, type(fault)) == (MEANT, ProfileError)


def test_a_deleted_profile_does_not_come_back(path):
    save_profile(path, MEANT)
    path.unlink()
    with pytest.raises(ProfileError, match="cannot be opened"):
        load_last_good(path)


@given(name=st.text(max_size=30), house_mm=st.floats(1, 5000))
def test_what_is_saved_is_what_is_loaded(tmp_path_factory, name, house_mm):
    path = tmp_path_factory.getbasetemp() / "again.toml"
    profile = Profile(name=name, house_mm=house_mm)
    save_profile(path, profile)
    assert load_profile(path) == profile
