"""What one check found."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "note", "fault"]  # a note: it works, or could not be checked
    message: str  # unless all is well, it ends with what to do
