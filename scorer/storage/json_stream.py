"""Reading a large JSON document one value at a time, so that memory is bounded by the largest value."""

import json
import re
from collections.abc import Iterator
from typing import IO

_SPACE = re.compile(r"\s*")
_READ_AHEAD = 200_000  # characters; most values fit, and so are parsed only once


class Malformed(ValueError):
    def __init__(self, line: int, *, may_be_too_long: bool = False) -> None:
        self.line, self.may_be_too_long = line, may_be_too_long


class JsonStream:
    def __init__(self, text: IO[str], decoder: json.JSONDecoder, max_value_length: int) -> None:
        self._text, self._decoder, self._max_value_length = text, decoder, max_value_length
        self._buffer = ""
        self._line = 1  # where the buffer starts

    def peek(self) -> str:
        """The next character that is not white space; empty at the end."""
        while True:
            space = _SPACE.match(self._buffer)
            self._advance(space.end() if space else 0)
            if self._buffer or not self._read(_READ_AHEAD):
                return self._buffer[:1]

    def value(self) -> object:
        self.peek()
        self._read(_READ_AHEAD - len(self._buffer))
        while True:
            try:
                value, end = self._decoder.raw_decode(self._buffer)
            except json.JSONDecodeError as error:
                room = self._max_value_length - len(self._buffer)
                if not self._read(min(len(self._buffer), room)):
                    raise Malformed(self._line + error.lineno - 1, may_be_too_long=room <= 0) from error
            else:
                self._advance(end)
                return value

    def items(self) -> Iterator[object]:
        """The values of the array that comes next."""
        for _ in self._members("[", "]"):
            yield self.value()

    def keys(self) -> Iterator[str]:
        """The keys of the object that comes next. Read each key's value before asking for another."""
        for _ in self._members("{", "}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def finish(self) -> None:
        self._expect("")

    def _members(self, opening: str, closing: str) -> Iterator[None]:
        self._expect(opening)
        if self.peek() != closing:
            yield
            while self.peek() == ",":
                self._advance(1)
                yield
        self._expect(closing)

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise Malformed(self._line)
        self._advance(1)

    def _advance(self, count: int) -> None:
        self._line += self._buffer.count("\n", 0, count)
        self._buffer = self._buffer[count:]

    def _read(self, count: int) -> bool:
        more = self._text.read(max(count, 0))
        self._buffer += more
        return bool(more)
