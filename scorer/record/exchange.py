"""Export to JSON and CSV, and import of the JSON."""

import csv
import io
import json
import math
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from scorer.record.codec import VERSION, Entry, decode, encode
from scorer.record.shapes import summary_json
from scorer.rules.allowed import Invalid, Refused, check, check_terms
from scorer.rules.events import Event, ShotPlayed, Started
from scorer.rules.game import Game
from scorer.rules.replay import replay

FORMAT = "shotrock-games"
MOST_EVENTS = 5000  # besides shots, in one imported game; each costs a replay, and a long game has 50
CSV_COLUMNS = (
    *("game_id", "started_at", "game", "colour_1", "name_1", "colour_2", "name_2", "result", "winner"),
    *("end", "first", "team", "points", "state", "total_1", "total_2"),
)
_GAME_ID = re.compile(r"[0-9a-z]{1,64}")
_FREE_TEXT = ("name", "names", "message", "at")  # everything else is a fixed word, in any letter case


def export_json(records: Iterable[tuple[Game, Sequence[Entry]]]) -> str:
    """One game a line. Import reads only each game's id and events; the rest is for other programs."""
    games = (
        summary_json(game)
        | {"ends": [{"first": end.first, "team": end.team, "points": end.points} for end in game.ends]}
        | {"events": [{"at": entry.at, **encode(entry.event)} for entry in entries]}
        for game, entries in records
    )
    lines = ",\n".join(json.dumps(game, ensure_ascii=False) for game in games)
    return f'{{"format": "{FORMAT}", "version": {VERSION}, "games": [\n{lines}\n]}}\n'


def export_csv(games: Iterable[Game]) -> str:
    """One row an end. It opens with a byte-order mark, without which Excel garbles accents."""
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(CSV_COLUMNS)
    for game in games:
        teams = [cell for team in game.terms.teams for cell in (team.colour, _as_text(team.label))]
        about = (game.id, game.started_at, game.terms.game, *teams, game.result, game.winner)
        totals = dict.fromkeys(game.terms.colours, 0)
        for end in game.ends:
            if end.team:
                totals[end.team] += end.points
            rows.writerow((*about, end.number, end.first, end.team, end.points, end.state, *totals.values()))
        if not game.ends:
            rows.writerow((*about, "", "", "", "", "", 0, 0))
    return "\ufeff" + text.getvalue()


def _as_text(name: str) -> str:
    """A leading apostrophe stops a spreadsheet from running a name as a formula.

    Where lists are split at semicolons, a cell can also begin in the middle of a name.
    """
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])", r"\1'", name)


def read_export(content: bytes) -> dict[str, list[Entry]]:
    """Every game of an export, each checked against the rules. Raises `Invalid`."""
    export = _parse(content)
    if not isinstance(export, dict) or export.get("format") != FORMAT:
        raise Invalid("This file is not a shotrock export; choose the one that Export JSON saved.")
    version, listed = export.get("version"), export.get("games")
    if isinstance(version, int) and version > VERSION:
        raise Invalid("This export is from a newer shotrock; upgrade shotrock to import it.")
    if version != VERSION or not isinstance(listed, list):
        raise Invalid("This export has lost its version or its list of games.")
    games: dict[str, list[Entry]] = {}
    for number, game in enumerate(listed, start=1):
        try:
            entries = _read_game(game)
        except Refused as error:
            raise Invalid(
                f"Game {number} in this export breaks a rule, so nothing was imported: {error}"
            ) from error
        except (ValueError, LookupError, TypeError) as error:
            raise Invalid(f"Game {number} in this export is damaged, so nothing was imported.") from error
        if games.setdefault(game["id"], entries) != entries:
            raise Invalid(f"This export holds two different games with the id {game['id']}.")
    return games


def _parse(content: bytes) -> object:
    if not content.strip():
        raise Invalid("This file is empty.")
    try:
        # From bytes, json tells UTF-8, UTF-16 and UTF-32 apart, with or without a byte-order mark.
        return json.loads(content, object_pairs_hook=_folded, parse_float=_finite, parse_constant=_finite)
    except UnicodeDecodeError as error:
        raise Invalid("This file is not Unicode text; if it is an export, save it again as UTF-8.") from error
    except json.JSONDecodeError as error:
        if CSV_COLUMNS[0].encode() in content[:20]:
            raise Invalid("This is the CSV export; only the JSON export can be imported.") from error
        raise Invalid(f"This file is not JSON, or is cut short or damaged at line {error.lineno}.") from error
    except (RecursionError, ValueError) as error:
        raise Invalid("This file is not a shotrock export.") from error


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _folded(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for given, value in pairs:
        key = given.strip().lower()
        value = value.strip().lower() if isinstance(value, str) and key not in _FREE_TEXT else value
        if fields.setdefault(key, value) != value:
            raise Invalid(f'This file gives "{key[:40]}" twice, with different values.')
    return fields


def _is_seen_shot(event: Event) -> bool:
    """Most events are, and none of them changes what is allowed next."""
    return isinstance(event, ShotPlayed) and event.by == "camera"


def _read_game(game: Any) -> list[Entry]:
    if not _GAME_ID.fullmatch(game["id"]):
        raise ValueError("id")
    entries = [
        Entry(fields["at"].upper() if isinstance(fields["at"], str) else "", decode(fields))
        for fields in game["events"]
    ]
    json.dumps(game, ensure_ascii=False).encode()  # half a character could be stored, but never exported
    for entry in entries:
        datetime.fromisoformat(entry.at)
    start = entries[0].event
    if not isinstance(start, Started):
        raise ValueError("start")
    check_terms(start.terms)
    if sum(not _is_seen_shot(entry.event) for entry in entries) > MOST_EVENTS:
        raise Invalid(f"A game has at most {MOST_EVENTS} events besides its shots.")
    events: list[Event] = [start]
    so_far = replay(game["id"], events)
    for entry in entries[1:]:
        check(so_far, entry.event)
        events.append(entry.event)
        if not _is_seen_shot(entry.event):
            so_far = replay(game["id"], events)
    return entries
