"""The box's page: how it is doing, its bug report, and switching it off."""

from collections.abc import Sequence
from typing import Literal, Protocol

from flask import Blueprint, Response, abort, render_template, request

from web.site import Plugin, download


class Box(Protocol):
    def findings(self) -> Sequence[object]:
        """Each has a `check`, a `status` and a `message`."""

    def bug_report(self) -> bytes: ...

    def can_switch(self) -> bool: ...

    def switch(self, target: Literal["poweroff", "reboot"]) -> None: ...


def box_plugin(box: Box) -> Plugin:
    blueprint = Blueprint("box", __name__, url_prefix="/box")

    @blueprint.get("")
    def page() -> str:
        return render_template("box.html", findings=box.findings(), can_switch=box.can_switch())

    @blueprint.get("/report.zip")
    def report() -> Response:
        return download(box.bug_report(), "application/zip", "shotrock-bug-report.zip")

    @blueprint.post("/power")
    def power() -> str:
        target = request.form.get("target")
        if not box.can_switch():
            abort(409, "Only the Raspberry Pi box can be switched off from here.")
        if target not in ("poweroff", "reboot"):
            abort(400, "Choose Switch off or Restart.")
        box.switch("reboot" if target == "reboot" else "poweroff")
        return render_template("box.html", target=target)

    return Plugin(blueprint, links=(("Health and power", "/box"),))
