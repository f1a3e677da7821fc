"""The one owner of the live state: it takes commands one at a time, and gives immutable snapshots."""

from scorer.rules.allowed import Conflict, Invalid, NotFound, Refused
from scorer.session.session import Session, Stale
from scorer.session.snapshot import Slot, Snapshot
from scorer.session.worker import Busy

__all__ = ["Busy", "Conflict", "Invalid", "NotFound", "Refused", "Session", "Slot", "Snapshot", "Stale"]
