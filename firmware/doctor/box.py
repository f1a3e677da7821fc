"""`shotrock doctor` from inside the running server, for the box's page."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from firmware import power
from firmware.doctor import camera, system
from firmware.doctor.bug_report import write_bug_report
from firmware.doctor.finding import Finding
from scorer.boards.store import ProfileStore
from scorer.images.picture import Picture
from scorer.live.controller import SLOT
from scorer.live.view import LiveView
from scorer.session import Session


@dataclass(frozen=True)
class RunningBox:
    session: Session
    picture: Callable[[], Picture | None]
    can_switch, switch = staticmethod(power.can_switch), staticmethod(power.switch)

    def findings(self) -> Sequence[Finding]:
        """Raises `Busy`."""
        folder, live, picture = self.session.folder, self.session.snapshot.slots.get(SLOT), self.picture()
        store = ProfileStore(folder)
        seen = self.session.worker.run(lambda: [*camera.view(picture, store)]) if picture else []
        state = camera.of_live(live.to_json() if isinstance(live, LiveView) else None, picture)
        return [
            state,
            *seen,
            *system.power(),
            system.disk(folder),
            *system.profiles(store),
            *system.versions(),
        ]

    def bug_report(self) -> bytes:
        with TemporaryDirectory() as folder:
            path = Path(folder, "report.zip")
            write_bug_report(path, self.findings(), ProfileStore(self.session.folder), None)
            return path.read_bytes()
