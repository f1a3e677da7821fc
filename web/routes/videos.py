"""Scoring a filmed game, one video at a time, while play goes on."""

import logging
import threading
from contextlib import ExitStack, closing
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from flask import Blueprint, abort, request

from scorer.config import TableConfig
from scorer.config_parsing import ConfigError, parse_table_config
from scorer.images.decode import PictureError
from scorer.images.video import HEAD_BYTES, Due, Video, is_video
from scorer.live.video_replay import Frames, filmed_game
from scorer.session import Busy, Invalid, Refused, Session
from scorer.storage.codec import RecordError
from scorer.storage.serialisers import Json
from web.guard import takes
from web.site import API

SLOT = "video"
MAX_BYTES = 2_000_000_000


@dataclass(frozen=True)
class Progress:
    words: str
    percent: int | None = None  # while it goes on
    game: str | None = None  # the id, once it is in History

    def to_json(self) -> Json:
        return asdict(self)


def video_routes(session: Session) -> Blueprint:
    blueprint, busy, cancelled = (
        Blueprint("videos", __name__, url_prefix=API),
        threading.Lock(),
        threading.Event(),
    )

    def frames(path: Path, doing: str, due: Due) -> Frames:
        with closing(Video(path)) as video:
            for at_s, bgr in video.frames(due):
                if cancelled.is_set() or session.closed:
                    raise Invalid("Cancelled. Nothing was saved.")
                progress = Progress(f"{doing}…", min(int(100 * at_s / (video.seconds or 1e9)), 100))
                if progress != session.snapshot.slots.get(SLOT):
                    session.publish(SLOT, progress)
                yield at_s, bgr

    def scored(path: Path, setup: TableConfig) -> Progress:
        try:
            with filmed_game(partial(frames, path), setup, to_save=True) as filmed:
                if not filmed.game.ends:
                    return Progress("No end was played out in this video, so nothing was saved.")
                return Progress("The game is in History.", game=filmed.save(session).id)
        except (Refused, RecordError, PictureError) as fault:
            return Progress(fault.message if isinstance(fault, PictureError) else str(fault))
        except Exception:
            logging.getLogger(__name__).exception("A video could not be scored.")
            return Progress("Something went wrong, and nothing was saved. The log says more.")

    def work(path: Path, setup: TableConfig, held: ExitStack) -> None:
        with held:
            session.publish(SLOT, scored(path, setup))

    @blueprint.post("/videos")
    @takes(MAX_BYTES)
    def start() -> tuple[Json, int]:
        if not busy.acquire(blocking=False):
            raise Busy("Another video is being scored; wait for it, or cancel it.")
        with ExitStack() as held:
            held.callback(busy.release)
            cancelled.clear()
            try:
                setup = parse_table_config(game=request.form.get("game") or None)
            except ConfigError as fault:
                abort(400, str(fault))
            upload = request.files.get("file")
            if upload is None or not is_video(upload.stream.read(HEAD_BYTES)):
                abort(400, "That is not a video; send an MP4, MOV, WebM or AVI file.")
            path = Path(held.enter_context(TemporaryDirectory(prefix="shotrock-")), "video")
            upload.stream.seek(0)
            upload.save(path)
            session.publish(SLOT, progress := Progress("Opening the video…", 0))
            threading.Thread(target=work, args=(path, setup, held.pop_all()), daemon=True).start()
        return progress.to_json(), 202

    @blueprint.delete("/videos")
    def cancel() -> Json:
        cancelled.set()
        return {}

    return blueprint
