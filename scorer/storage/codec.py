"""Events as they are stored and exported."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, TypeAdapter, ValidationError

from scorer.rules.events import Event, PictureAttached, PlayerRenamed, TermsChanged, Voided

VERSION = 3  # of the database; and the newest version of an event or an export
MEASURED_FIELDS = ("trace", "evidence")  # nine tenths of a camera game's bytes

TaggedEvent = Annotated[Event, Field(discriminator="event")]
_EVENT: TypeAdapter[Event] = TypeAdapter(TaggedEvent)


class RecordError(Exception):
    """The record cannot be read or written. The message says what to do."""


class DiskFull(RecordError):
    def __init__(self, what: str = "this") -> None:
        super().__init__(f"The disk is too full for {what}; free some space, then try again.")


@dataclass(frozen=True)
class Entry:
    at: str  # ISO 8601, in UTC; for people only, since clocks jump
    event: Event


def version_of(event: Event) -> int:
    """The first version that has this kind of event. Added fields need no new version."""
    return {PictureAttached: 2, Voided: 2, PlayerRenamed: 3, TermsChanged: 3}.get(type(event), 1)


def encode(event: Event) -> dict[str, Any]:
    fields: dict[str, Any] = _EVENT.dump_python(event, mode="json")
    absent = [name for name in MEASURED_FIELDS if fields.get(name) is None]
    absent += [name for name in ("alternatives", "who") if not fields.get(name)]
    return {"event": event.event} | {name: value for name, value in fields.items() if name not in absent}


def decode(fields: object) -> Event:
    """Raises ValidationError for anything but an event."""
    return _EVENT.validate_python(fields)


def first_fault(error: ValidationError) -> tuple[str, str]:
    """The first field that is wrong, as a dotted path, and a sentence about it. No field: the whole value."""
    fault = error.errors()[0]
    field = ".".join(str(part) for part in fault["loc"])[:60]
    if fault["type"] == "missing":
        return field, f'"{field}" is missing.'
    if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument"):
        return field, f'"{field}" is not a known field.'
    if fault["type"].startswith("union_tag"):
        return field, f"{fault['ctx']['discriminator']} is missing or of an unknown kind.".replace("'", '"')
    if not field:
        return field, "It must be a JSON object."
    cause = fault["msg"].removeprefix("Value error, ").rstrip(".")
    return field, f'"{field}" is wrong: {cause[:1].lower()}{cause[1:]}.'
