"""Reading an export's JSON one game at a time, in bounded memory. Every refusal is an `Invalid`."""

import codecs
import re
from collections.abc import Iterator
from typing import IO, Any

import ijson

from scorer.rules.allowed import Invalid
from scorer.storage.codec import VERSION
from scorer.storage.export import CSV_COLUMNS, FORMAT

MAX_GAME_BYTES = 4_000_000  # over ten times a long camera game
MAX_NUMBER = 1e15  # no time, count or length comes near
_NOT_AN_EXPORT = "This file is not a shotrock export; choose one that History saved."

Token = tuple[str, Any]  # ijson's name for it, and its value


class _Text:
    """A file without its byte-order mark, of which only so much may be read."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self.left_bytes = file, MAX_GAME_BYTES
        self._decoder = codecs.getincrementaldecoder("utf-8-sig")()

    def read(self, size: int) -> bytes:
        if self.left_bytes < 0:
            raise Invalid(f"This file is damaged, or has a game of over {MAX_GAME_BYTES // 10**6} MB.")
        content = self._decoder.decode(self._file.read(size)).encode()
        self.left_bytes -= len(content)
        return content


def listed_games(file: IO[bytes]) -> Iterator[object]:
    file.seek(0)
    start = file.read(20)
    file.seek(0)
    if not start.strip():
        raise Invalid("This file is empty.")
    if CSV_COLUMNS[0].encode() in start:
        raise Invalid("This is the CSV export; only the JSON and zip exports can be imported.")
    try:
        yield from _games(_Text(file))
    except UnicodeError as error:
        raise Invalid("This file is not UTF-8 text; if it is an export, save it again as UTF-8.") from error
    except ijson.JSONError as error:
        raise Invalid(_syntax_fault(str(error))) from error
    except RecursionError as error:
        raise Invalid(_NOT_AN_EXPORT) from error


def _games(text: _Text) -> Iterator[object]:
    tokens: Iterator[Token] = ijson.basic_parse(text, use_float=True)
    if next(tokens)[0] != "start_map":
        raise Invalid(_NOT_AN_EXPORT)
    header: dict[str, object] = {}
    for key in _keys(tokens):
        token = next(tokens)
        if (key, token[0]) != ("games", "start_array") or key in header:
            _add(header, key, _value(token, tokens))
            continue
        header[key] = []
        _check_header({"format": FORMAT, "version": VERSION} | header)  # sorted keys put these last
        for game in _items(tokens):
            text.left_bytes = MAX_GAME_BYTES
            yield game
    next(tokens, None)  # raises if anything follows
    _check_header(header)


def _keys(tokens: Iterator[Token]) -> Iterator[str]:
    while (token := next(tokens))[0] != "end_map":
        yield token[1]


def _items(tokens: Iterator[Token]) -> Iterator[object]:
    while (token := next(tokens))[0] != "end_array":
        yield _value(token, tokens)


def _value(first: Token, tokens: Iterator[Token]) -> object:
    """ijson's own builder keeps the path of every level, which a deeply nested file makes quadratic."""
    kind, value = first
    if kind == "start_array":
        return list(_items(tokens))
    if kind == "start_map":
        value = {}
        for key in _keys(tokens):
            _add(value, key, _value(next(tokens), tokens))
    elif kind == "number" and not abs(value) < MAX_NUMBER:
        raise Invalid(f"This file holds an impossible number, {value:.3g}.")
    return value


def _add(fields: dict[str, object], key: str, value: object) -> None:
    if fields.setdefault(key, value) != value:
        raise Invalid(f'This file gives "{key[:40]}" twice, with different values.')


def _check_header(header: dict[str, object]) -> None:
    if header.get("format") != FORMAT:
        raise Invalid(_NOT_AN_EXPORT)
    version = str(header.get("version"))
    if not re.fullmatch(r"[1-9][0-9]{0,5}", version) or header.get("games") != []:
        raise Invalid('This export needs a whole number as its "version", and a list as its "games".')
    if int(version) > VERSION:
        raise Invalid("This export is from a newer shotrock; upgrade shotrock to import it.")


def _syntax_fault(message: str) -> str:
    """The parser's second line quotes the text around the fault."""
    cause, _, rest = message.partition("\n")
    if "EOF" in cause:
        return "This file is cut short."
    quoted = rest.partition("\n")[0].strip()
    if word := re.search(r"\b(NaN|Infinity)\b", quoted):
        return f"This file holds {word[0]} where a number belongs, at: {quoted}"
    return f"This file is not JSON, or is damaged at: {quoted}" if quoted else "This file is not JSON."
