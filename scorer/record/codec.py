"""Events as they are stored and exported."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from scorer.rules.events import Event

VERSION = 1  # of the database, of each event in it, and of exports

_EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


class RecordError(Exception):
    """The record cannot be read or written. The message says what to do."""


@dataclass(frozen=True)
class Entry:
    at: str  # ISO 8601, in UTC; for people only, since clocks jump
    event: Event


def encode(event: Event) -> dict[str, Any]:
    fields: dict[str, Any] = _EVENT.dump_python(event, mode="json")
    return {"event": event.event, **fields}


def decode(fields: object) -> Event:
    """Raises ValueError for anything but an event."""
    return _EVENT.validate_python(fields)
