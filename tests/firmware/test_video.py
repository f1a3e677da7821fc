import time
from contextlib import closing

import cv2
import numpy as np
import pytest

from firmware.cameras.source import CameraAbsent, EndOfVideo
from firmware.cameras.video import VideoFile


@pytest.fixture
def film(tmp_path):
    """Ten frames at 20 a second, each brighter than the last."""
    path = tmp_path / "a film é.avi"
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), 20, (64, 48))
    for number in range(10):
        writer.write(np.full((48, 64, 3), 20 * number, np.uint8))
    writer.release()
    return path


def opened(path, **options):
    video = VideoFile(path, **options)
    video.open()
    return closing(video)


def number_of(frame):
    return round(frame.bgr.mean() / 20)


def test_frames_bear_the_films_own_times(film):
    with opened(film) as video:
        assert [frame.at_s for frame in video.frames()] == pytest.approx(np.arange(10) / 20)
        assert video.seconds == pytest.approx(0.5)


def test_frames_that_are_not_due_are_passed_over(film):
    with opened(film) as video:
        assert [number_of(frame) for frame in video.frames(lambda: 0.32)] == [7, 8, 9]


def test_a_slow_reader_gets_the_newest_frame(film):
    with opened(film) as video:
        video.newest()
        time.sleep(0.2)
        assert number_of(video.newest()) > 1


def test_a_film_ends_unless_it_repeats_and_then_its_time_goes_on(film):
    with opened(film, speed=100) as video, pytest.raises(EndOfVideo):
        for _ in range(11):
            video.newest()
    rounds = []
    with opened(film, repeat=True, interval_s=0.2, speed=100, on_start=lambda: rounds.append(1)) as video:
        times = [video.newest().at_s for _ in range(30)]
    assert len(rounds) >= 3
    assert (np.diff(times) > 0).all()


@pytest.mark.parametrize("content", [None, b"", b"not a film"])
def test_what_is_no_film_is_refused_in_a_sentence(tmp_path, content):
    path = tmp_path / "game.mp4"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(CameraAbsent, match=r"game\.mp4"):
        VideoFile(path).open()
