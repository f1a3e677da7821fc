"""A profile's TOML as editors save it, with the line of any mistake."""

import difflib
import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomlkit
from pydantic import ValidationError
from tomlkit.exceptions import ParseError, TOMLKitError
from tomlkit.items import AoT, Table

MAX_BYTES = 200_000  # a profile with a round board's many edges is under a tenth of this
# tomlkit's cost grows with the square of a key's parts, and of the keys under one table.
MAX_MARKS = 8000  # line ends, dots, commas, equals signs and brackets
DEEP_KEY = re.compile(r"""(?:\.[ \t]*+(?:[\w-]++|'[^'\n]*+'|"(?:[^"\\\n]|\\.)*+")[ \t]*+){16}""")
MARK = "shotrock-looks-here"
UNKNOWN_KEY = ("extra_forbidden", "unexpected_keyword_argument")  # pydantic's, for models and dataclasses

Place = tuple[str | int, ...]  # keys and indexes, from the top of the file down


class ProfileError(ValueError):
    """One sentence that names the file, the line where there is one, and the mistake."""

    def __init__(self, path: Path, line: int | None, mistake: str) -> None:
        super().__init__(f"{path}{f', line {line}' if line else ''}: {mistake}.")
        self.line = line


@dataclass(frozen=True)
class ProfileText:
    path: Path
    text: str

    @classmethod
    def read(cls, path: Path) -> "ProfileText":
        try:
            with path.open("rb") as file:
                content = file.read(MAX_BYTES + 1)
        except OSError as fault:
            cause = (fault.strerror or "unknown cause").lower()
            raise ProfileError(path, None, f"the profile cannot be opened ({cause})") from None
        if len(content) > MAX_BYTES:
            raise ProfileError(path, None, f"this is too large for a profile (over {MAX_BYTES // 1000} kB)")
        try:
            text = content.decode(json.detect_encoding(content))
        except UnicodeDecodeError as fault:
            line = content.count(b"\n", 0, fault.start) + 1
            raise ProfileError(path, line, "this is not UTF-8 text; save the profile as UTF-8") from None
        if not text.strip("\0\r\n\t "):
            raise ProfileError(path, None, "the profile is empty")
        text = re.sub(r"\r\n?", "\n", text)
        if sum(map(text.count, "\n.,=[")) > MAX_MARKS:
            raise ProfileError(path, None, "this holds too many settings or numbers for a profile")
        if deep := DEEP_KEY.search(text):
            raise ProfileError(path, text.count("\n", 0, deep.start()) + 1, "no setting has so many dots")
        return cls(path, text)

    def values(self) -> dict[str, Any]:
        """The content as plain values, with every key in lower case and with underscores."""
        values: dict[str, Any] = self._tidied(self._parsed().unwrap(), ())
        return values

    def updated(self, values: Mapping[str, Any]) -> str:
        """The text with these values in place of its own; lines that do not change stay as they are."""
        document, old = self._parsed(), self.values()
        spelt = {_tidy(key): key for key in document}
        for key in old.keys() - values.keys():
            del document[spelt[key]]
        for key, value in values.items():
            if old.get(key) != value:
                document[spelt.get(key, key)] = value
        return tomlkit.dumps(document)

    def mistake(self, place: Place, what: str) -> ProfileError:
        name = ".".join(step for step in place if isinstance(step, str))
        return ProfileError(self.path, self._line_of(place), f"{name} {what}")

    def explain(self, faults: ValidationError, keys: Sequence[str]) -> ProfileError:
        """One fault in plain words. A misspelt key comes first, since it also makes the right one missing."""
        fault = min(faults.errors(), key=lambda fault: fault["type"] not in UNKNOWN_KEY)
        place = fault["loc"]
        if fault["type"] in UNKNOWN_KEY:
            what = "is not a setting"
            if len(place) > 1 and place[-1] in keys:
                what += f"; move {place[-1]} above the first [section]"
            elif near := difflib.get_close_matches(str(place[-1]), keys, n=1):
                what += (
                    "; put it under [lens]" if near[0] == place[-1] else f"; it may be {near[0]}, misspelt"
                )
        elif fault["type"] == "missing":
            what = "has too few values" if isinstance(place[-1], int) else "is missing"
        elif fault["type"] == "model_type":
            what = f"must be a [{place[-1]}] section"
        else:
            what = re.sub(r"^(Value error, |\w+ (?=should))", "", fault["msg"])
        return self.mistake(place, what)

    def _parsed(self) -> tomlkit.TOMLDocument:
        try:
            return tomlkit.parse(self.text)
        except (TOMLKitError, ValueError, RecursionError) as fault:
            raise self._syntax_mistake(fault) from None

    def _syntax_mistake(self, fault: Exception) -> ProfileError:
        import tomllib  # it places a repeated key or an open bracket better than tomlkit does

        line = fault.line if isinstance(fault, ParseError) else None
        cause = str(fault)
        try:
            tomllib.loads(self.text)
        except (ValueError, RecursionError) as other:
            cause = str(other)
            line = int(found[1]) if (found := re.search(r"at line (\d+)", cause)) else line
        lines = self.text.rstrip("\n").split("\n")
        line = min(line or len(lines), len(lines))
        return ProfileError(self.path, line, _advice(lines[line - 1], cause))

    def _tidied(self, value: Any, place: Place) -> Any:
        if isinstance(value, list):
            return [self._tidied(item, (*place, index)) for index, item in enumerate(value)]
        if not isinstance(value, dict):
            return value
        tidied: dict[str, Any] = {}
        for key, item in value.items():
            if _tidy(key) in tidied:
                raise self.mistake((*place, _tidy(key)), "is given twice; keep one")
            tidied[_tidy(key)] = self._tidied(item, (*place, _tidy(key)))
        return tidied

    def _line_of(self, place: Place) -> int | None:
        """tomlkit keeps no line numbers, so mark the place and see where the mark comes out."""
        document = self._parsed()
        parent: Any = None
        item: Any = document
        key: str | int = ""
        for step in place:
            if isinstance(item, Mapping):
                found: list[str | int] = [key for key in item if _tidy(key) == step]
            else:
                found = (
                    [step] if isinstance(item, list) and isinstance(step, int) and step < len(item) else []
                )
            if not found:
                break
            parent, key, item = item, found[-1], item[found[-1]]
        if isinstance(item, AoT):
            item = item[0]
        if isinstance(item, Table):
            item.comment(MARK)
        elif parent is not None:
            parent[key] = MARK
        before, marked, _ = tomlkit.dumps(document).partition(MARK)
        return before.count("\n") + 1 if marked else None


def _tidy(key: str) -> str:
    return re.sub(r"[-\s]", "_", key.strip().lower())


def _advice(line: str, cause: str) -> str:
    """What to do about a line that is not TOML."""
    if re.search(r"overwrite|twice|already exists", cause):
        return "this setting is given twice; keep one"
    if re.search("[\u2018\u2019\u201c\u201d\u201e]", line):
        return 'these quotation marks are curly; type straight ones, as in game = "coin"'
    if re.search(r"=\s*\d+,\d", line):
        return "write the number with a decimal point and no comma, as in piece_mm = 30.6"
    if re.search(r"=\s*(\[\s*|[\d.]+\s*)?[A-Za-z]", line):
        return 'text needs quotation marks, as in game = "coin" or house_mm = "24 cm"'
    if "\xa0" in line:
        return "this line holds a no-break space; type it again with ordinary spaces"
    return f"this is not TOML ({cause.partition(' (at ')[0].lower()}); write each setting as name = value"
