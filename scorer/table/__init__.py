"""The one owner of the live state: it takes commands one at a time, and gives immutable snapshots."""

from scorer.rules.allowed import Conflict, Invalid, NotFound, Refused
from scorer.table.snapshot import Slot, Snapshot
from scorer.table.table import Table
from scorer.table.worker import Busy

__all__ = ["Busy", "Conflict", "Invalid", "NotFound", "Refused", "Slot", "Snapshot", "Table"]
