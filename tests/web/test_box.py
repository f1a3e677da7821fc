"""The box's page."""

import io
import zipfile

import pytest
from playwright.sync_api import expect

from firmware.doctor.box import RunningBox
from firmware.power import FOLDER_VARIABLE
from web import create_app
from web.routes.box import box_plugin

STRANGER = {"REMOTE_ADDR": "192.168.1.9"}


@pytest.fixture
def app(session, access, tmp_path, monkeypatch):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    return create_app(session, access=access, plugins=[box_plugin(RunningBox(session, lambda: None))])


@pytest.mark.parametrize(("button", "request_file"), [("Switch off", "poweroff"), ("Restart", "reboot")])
def test_the_box_is_switched_off_from_its_page(
    open_page, url, tmp_path, serious_faults, button, request_file
):
    page = open_page(f"{url}/box")
    expect(page.get_by_label("Checks")).to_contain_text("GB free")
    assert serious_faults(page) == []
    page.get_by_role("button", name=button).click()
    expect(page.locator("main")).to_contain_text("Your game is saved")
    assert [path.name for path in tmp_path.iterdir()] == [request_file]


def test_only_those_with_the_pin_may_look_or_switch_off(app, tmp_path):
    client = app.test_client()
    assert client.get("/box", environ_base=STRANGER).status_code == 401
    assert client.post("/box/power", data={"target": "poweroff"}, environ_base=STRANGER).status_code == 401
    assert not [*tmp_path.iterdir()]


def test_a_laptop_is_never_switched_off(client, monkeypatch):
    monkeypatch.delenv(FOLDER_VARIABLE)
    assert client.post("/box/power", data={"target": "poweroff"}).status_code == 409


def test_the_bug_report_holds_the_checks(client):
    with zipfile.ZipFile(io.BytesIO(client.get("/box/report.zip").data)) as report:
        assert b"GB free" in report.read("doctor.txt")
