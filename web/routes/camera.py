"""The camera's picture, and the players' consent to its use."""

from flask import Blueprint, Response, abort
from pydantic import BaseModel, StrictBool

from scorer.storage.serialisers import Json
from web.site import API, CameraView, current_site, read_body

blueprint = Blueprint("camera", __name__, url_prefix=f"{API}/camera")


class _Consent(BaseModel):
    allowed: StrictBool


def current_camera() -> CameraView:
    camera = current_site().camera
    if camera is None:
        abort(404, "This table has no camera.")
    return camera


@blueprint.get("/preview.jpg")
def preview() -> Response:
    jpeg = current_camera().preview()
    if jpeg is None:
        abort(409, "The camera has no picture just now.")
    return Response(jpeg, mimetype="image/jpeg")


@blueprint.post("/consent")
def consent() -> Json:
    allowed = read_body(_Consent).allowed
    current_camera().consent(allowed)
    return {"allowed": allowed}
