"""A phone as a frame source: its clock, its turn and its stills."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor, as_completed

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from calibration.imaging import encode_jpeg
from firmware.cameras import phone as phone_module
from firmware.cameras.phone import MAX_UPLOADS, PhoneCamera
from firmware.cameras.source import CameraStalled
from scorer.session import Busy, Conflict


def jpeg(level=128, width=64, height=48):
    return encode_jpeg(np.full((height, width, 3), level, np.uint8))


@pytest.fixture(scope="module", autouse=True)
def no_waiting():
    with pytest.MonkeyPatch.context() as patch:
        for name, value in (("BACKPRESSURE_S", 0), ("TIMEOUT_S", 0), ("MAX_FPS", 10_000)):
            patch.setattr(phone_module, name, value)
        yield


def frames_of(*sent):
    """`sent` are (sender, time, JPEG). Each sender leaves after its frame."""
    phone, frames = PhoneCamera(), []
    for sender, *frame in sent:
        phone.receive_frame(sender, *frame)
        phone.leave(sender)
        try:
            frames.append(phone.newest())
        except CameraStalled:
            continue
    return frames


def test_frames_keep_the_spacing_at_which_they_were_taken_and_one_sent_twice_counts_once():
    frames = frames_of(*(("a", at_s, jpeg()) for at_s in (1.7e9, 1.7e9 + 0.1, 1.7e9 + 0.1, 1.7e9 + 10)))
    assert np.diff([frame.at_s for frame in frames]) == pytest.approx([0.1, 9.9], abs=1e-3)


@given(
    st.lists(st.tuples(st.sampled_from("ab"), st.floats(allow_nan=False, allow_infinity=False)), max_size=6)
)
def test_no_clock_however_wrong_turns_time_back_or_far_ahead(sent):
    times_s = [frame.at_s for frame in frames_of(*((sender, at_s, jpeg()) for sender, at_s in sent))]
    assert all(0 <= later - earlier < 120 for earlier, later in itertools.pairwise(times_s))


def test_a_straggler_is_dropped_and_a_clock_that_starts_again_is_followed():
    times_s = (500, 490, 490, 501, 0, 0.1, 0.2)
    frames = frames_of(*(("a", at_s, jpeg(10 * number)) for number, at_s in enumerate(times_s)))
    assert [frame.bgr.mean() for frame in frames] == [0, 30, 50, 60]


def test_frames_that_shrink_for_the_wifi_keep_their_size_and_a_turned_phone_does_not():
    sizes = [(128, 72), (96, 54), (72, 128)]
    frames = frames_of(*(("a", at_s, jpeg(128, *size)) for at_s, size in enumerate(sizes)))
    assert [frame.bgr.shape[1::-1] for frame in frames] == [(128, 72), (128, 72), (72, 128)]


def test_a_second_phone_takes_over_only_once_the_first_has_fallen_silent(monkeypatch):
    phone = PhoneCamera()
    monkeypatch.setattr(phone_module, "LEASE_S", 600)
    phone.receive_frame("a", 0, jpeg())
    phone.leave("b")
    with pytest.raises(Conflict, match="Another phone"):
        phone.receive_frame("b", 0, jpeg())
    monkeypatch.setattr(phone_module, "LEASE_S", 0)
    phone.receive_frame("b", 0, jpeg(30))
    assert phone.newest().bgr.mean() == 30


def test_a_sender_that_is_faster_than_the_table_waits_and_loses_nothing(monkeypatch):
    monkeypatch.setattr(phone_module, "BACKPRESSURE_S", 60)
    monkeypatch.setattr(phone_module, "TIMEOUT_S", 60)
    phone, levels = PhoneCamera(), range(0, 200, 10)
    with ThreadPoolExecutor(1) as sender:
        sender.map(lambda level: phone.receive_frame("a", level, jpeg(level)), levels)
        seen = [phone.newest().bgr.mean()]
        for _ in levels[1:]:
            time.sleep(0.002)
            seen.append(phone.newest().bgr.mean())
    assert seen == list(levels)


def test_a_flood_holds_only_a_few_of_the_server_s_threads(monkeypatch):
    monkeypatch.setattr(phone_module, "BACKPRESSURE_S", 60)
    phone = PhoneCamera()
    with ThreadPoolExecutor(MAX_UPLOADS + 1) as senders:
        sent = [senders.submit(phone.receive_frame, "a", at_s, jpeg()) for at_s in range(MAX_UPLOADS + 1)]
        first = next(as_completed(sent))
        while not all(each.done() for each in sent):
            with pytest.raises(CameraStalled):
                phone.newest(), phone.newest()
    assert isinstance(first.exception(), Busy)


@pytest.mark.parametrize("takes_stills", [False, True])
def test_without_a_still_from_the_sender_its_last_frame_is_measured(monkeypatch, takes_stills):
    monkeypatch.setattr(phone_module, "STILL_TIMEOUT_S", 0 if takes_stills else 600)
    phone = PhoneCamera()
    phone.receive_frame("a", 0, jpeg(30), takes_stills=takes_stills)
    assert phone.still().bgr.mean() == 30
    with pytest.raises(Conflict, match="No still is wanted"):
        phone.receive_still("a", jpeg())
