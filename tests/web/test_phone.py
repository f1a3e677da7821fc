"""A phone as the camera: the route for its frames, and its pages in a browser whose camera shows a sample."""

import io
import re
import time
from contextlib import ExitStack
from pathlib import Path

import cv2
import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from benchmarks.chromium import launch_chromium, scan
from calibration.imaging import encode_jpeg
from shotrock.serving import Network
from shotrock.wiring import table_parts
from web import Access, create_app
from web.server import Https, Server, listen

SAMPLE = Path(__file__).parents[2] / "sample_images" / "coin.jpg"
GREY = encode_jpeg(np.full((48, 64, 3), 128, np.uint8))
FRAMES = "/api/v1/camera/frames"


@pytest.fixture
def access():
    return Access(trust_loopback=False)


@pytest.fixture
def camera_flag():
    return None


@pytest.fixture
def parts(session, camera_flag):
    parts = table_parts(session, camera_flag, Network("127.0.0.1", 0))
    with ExitStack() as running:
        for part in parts.running:
            running.enter_context(part)
        yield parts


@pytest.fixture
def app(session, access, parts):
    return create_app(session, access=access, camera=parts.camera, plugins=parts.plugins)


@pytest.fixture
def post(client, access):
    def post(query="at=0", body=GREY, content_type="image/jpeg"):
        pin = {"Authorization": f"Bearer {access.pin}"}
        return client.post(f"{FRAMES}?{query}", data=body, content_type=content_type, headers=pin)

    return post


def huge_jpeg():
    file = io.BytesIO()
    Image.new("L", (4000, 4000)).save(file, "JPEG")
    return file.getvalue()


def test_a_table_is_a_plain_scoreboard_until_a_joined_phone_sends_a_frame(client, post):
    assert client.post(f"{FRAMES}?at=0", data=GREY, content_type="image/jpeg").status_code == 401
    assert "live" not in client.get("/api/v1/state").json
    assert post().status_code == 200
    assert "live" in client.get("/api/v1/state").json
    assert post("at=1&sender=another").status_code == 409


def test_a_bad_frame_is_refused_with_its_cause_and_does_not_take_the_camera(post):
    png = cv2.imencode(".png", np.zeros((48, 64), np.uint8))[1].tobytes()
    for answer, status, cause in [
        *((post(query), 400, '"at"') for query in ("", "at=soon", "at=nan", "at=1e999")),
        *((post(body=body), 400, "JPEG") for body in (b"", b"frame", png)),
        (post(body=SAMPLE.read_bytes()[:20_000]), 400, "cut short"),
        (post(body=huge_jpeg()), 400, "13 megapixels"),
        (post(body=bytes(6_000_000)), 413, "5 MB"),
        (post(content_type="text/plain"), 415, "image/jpeg"),
    ]:
        assert (answer.status_code, cause in answer.json["error"]) == (status, True), answer.json
    assert post("at=0&sender=another").status_code == 200


@pytest.mark.parametrize(("camera_flag", "status"), [("none", 403), ("usb:99", 409)])
def test_a_table_that_was_told_its_camera_neither_offers_nor_takes_a_phone(client, post, status):
    assert post().status_code == status
    assert "Use a phone" not in client.get("/").text


@pytest.fixture(scope="module")
def browser(chromium, tmp_path_factory):
    """Its camera is small and slow, to spare the suite's time."""
    video = tmp_path_factory.mktemp("camera") / "sample.y4m"
    yuv = cv2.cvtColor(
        cv2.resize(cv2.imread(str(SAMPLE)), (720, 540), interpolation=cv2.INTER_AREA), cv2.COLOR_BGR2YUV_I420
    )
    video.write_bytes(b"YUV4MPEG2 W720 H540 F5:1 Ip A1:1 C420jpeg\n" + 2 * (b"FRAME\n" + yuv.tobytes()))
    with launch_chromium(chromium, video) as with_camera:
        yield with_camera


@pytest.fixture
def address(app, tmp_path):
    with (
        listen("127.0.0.1", 0) as secure,
        Server(app, listen("127.0.0.1", 0), Https(secure, tmp_path)) as server,
    ):
        yield f"http://shotrock.test:{server.port}"


def open_phone(open_page, link, permissions=("camera",)):
    phone = open_page(link, "phone", ignore_https_errors=True, permissions=permissions)
    expect(phone.get_by_text("Your browser will warn you")).to_be_visible()
    phone.get_by_role("link", name="Continue").click()
    phone.get_by_role("button", name="Start the camera").click()
    return phone


def test_from_the_scoreboard_s_code_to_live_play_and_on_through_a_cut_a_phone_call_and_a_second_phone(
    address, access, open_page, parts, serious_faults
):
    tablet = open_page(access.join_url(address))
    tablet.get_by_role("link", name="Use a phone as the camera").click()
    assert serious_faults(tablet) == []
    link = scan(tablet.get_by_role("img", name="The code"))
    phone = open_phone(open_page, link)
    expect(tablet.locator("#live")).to_have_attribute("data-sign", "ready")
    expect(phone.locator("#advice")).to_contain_text("The aim is good")
    assert serious_faults(phone) == []

    for browser_kind in ("", "delete window.ImageCapture"):  # as on Android, and on an iPhone
        phone.evaluate(browser_kind)
        with phone.expect_response(lambda answer: "/camera/still" in answer.url and answer.ok):
            assert parts.camera.still() is not None

    times_s = []
    phone.on("requestfinished", lambda sent: times_s.extend(map(float, re.findall(r"at=([\d.]+)", sent.url))))
    phone.context.set_offline(True)
    cut_s = time.time()
    expect(phone.locator("#status")).to_have_text("The table is out of reach")
    expect(tablet.locator("#live")).to_contain_text("The phone sends no pictures")
    phone.context.set_offline(False)
    back_s = time.time()
    expect(phone.locator("#status")).to_have_text("Ready")
    while not times_s or times_s[-1] < back_s:
        phone.wait_for_event("requestfinished")
    assert any(cut_s + 1 < at_s < back_s - 1 for at_s in times_s)

    phone.evaluate("document.querySelector('video').srcObject.getTracks()[0].stop()")  # as a call does
    phone.wait_for_function("() => document.querySelector('video').srcObject?.active")
    phone.wait_for_event("requestfinished", lambda sent: "/frames" in sent.url)

    second = open_phone(open_page, link)
    expect(second.locator("#detail")).to_contain_text("Another phone")
    with phone.expect_response(lambda answer: answer.request.method == "DELETE"):
        phone.get_by_role("button", name="Stop").click()
    second.get_by_role("button", name="Start the camera").click()
    expect(second.locator("#status")).to_have_text("Ready")


THREE_LENSES = """() => {
    const lenses = ["2, facing back", "1, facing front", "0, facing back"].map(
        (name) => ({ kind: "videoinput", label: `camera2 ${name}`, deviceId: name[0] }));
    const open = navigator.mediaDevices.getUserMedia.bind(navigator.mediaDevices);
    navigator.mediaDevices.enumerateDevices = async () => lenses;
    navigator.mediaDevices.getUserMedia = async ({ video }) => {
        const [stream, deviceId] = [await open({ video: true }), video.deviceId?.exact ?? "2"];
        stream.getVideoTracks()[0].getSettings = () => ({ deviceId });
        return stream;
    };
}"""


def test_a_phone_takes_its_main_lens_and_not_its_first_and_remembers_another(address, access, open_page):
    phone = open_phone(open_page, f"{access.join_url(address)}&to=camera")
    lens = "(id) => document.querySelector('video').srcObject?.getTracks()[0].getSettings().deviceId === id"
    phone.context.add_init_script(f"({THREE_LENSES})()")
    for first, after_a_tap in ("02", "21"):
        with phone.expect_response(lambda answer: answer.request.method == "DELETE"):
            phone.get_by_role("button", name="Stop").click()
        phone.reload()
        phone.get_by_role("button", name="Start the camera").click()
        phone.wait_for_function(lens, arg=first)
        phone.get_by_role("button", name="Other lens").click()
        phone.wait_for_function(lens, arg=after_a_tap)


def test_a_phone_that_refuses_its_camera_is_told_where_to_allow_it(address, access, open_page):
    phone = open_phone(open_page, f"{access.join_url(address)}&to=camera", permissions=[])
    expect(phone.locator("#detail")).to_contain_text("Allow it in the site's settings")


def test_the_first_page_leads_to_the_demo_and_back_and_the_table_keeps_none_of_it(
    address, access, open_page, session
):
    tablet = open_page(access.join_url(address))
    tablet.get_by_role("link", name="Watch the demo").click()
    expect(tablet.locator("#live")).to_be_visible()
    tablet.get_by_role("link", name="Leave the demo").click()
    expect(tablet.locator("#welcome")).to_be_visible()
    assert (tablet.url, session.snapshot.game) == (f"{address}/", None)
