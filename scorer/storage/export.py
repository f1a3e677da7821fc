"""Export to JSON, to CSV, and to a zip with the pictures. Each is made as it is sent, in little memory."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Iterable, Iterator

from scorer.rules.game import Game
from scorer.storage.attachments import Attachments
from scorer.storage.codec import encode
from scorer.storage.log import Record
from scorer.storage.serialisers import summary_json

FORMAT = "shotrock-games"
GAMES_FILE = "games.json"  # in the zip
CSV_COLUMNS = (
    *("game_id", "started_at", "game", "colour_1", "name_1", "colour_2", "name_2", "result", "winner"),
    *("end", "first", "team", "points", "state", "total_1", "total_2"),
)


def export_json(records: Iterable[Record], version: int) -> Iterator[bytes]:
    """One game a line. Import reads only each game's id and events; the rest is for other programs."""
    yield f'{{"format": "{FORMAT}", "version": {version}, "games": ['.encode()
    for number, record in enumerate(records):
        game = summary_json(record.game) | {
            "ends": [
                {"first": end.first, "team": end.team, "points": end.points} for end in record.game.ends
            ],
            "events": [{"at": entry.at, **encode(entry.event)} for entry in record.entries],
        }
        yield (b",\n" if number else b"\n") + json.dumps(game, ensure_ascii=False).encode()
    yield b"\n]}\n"


def export_zip(games_json: Iterable[bytes], attachments: Attachments) -> Iterator[bytes]:
    pipe = _Pipe()
    with zipfile.ZipFile(pipe, "w", zipfile.ZIP_DEFLATED) as archive:
        with archive.open(GAMES_FILE, "w") as file:
            for part in games_json:
                file.write(part)
                yield pipe.drain()
        for files in (attachments.pictures, attachments.frames):
            for name in files.names():
                if content := files.read(name):
                    archive.writestr(f"{files.folder.name}/{name}", content, compresslevel=0)
                    yield pipe.drain()
    yield pipe.drain()


class _Pipe(io.BytesIO):
    """It cannot seek, so zipfile never goes back to what has been sent."""

    def seek(self, *_: int) -> int:
        raise io.UnsupportedOperation

    def drain(self) -> bytes:
        written = self.getvalue()
        super().seek(0)
        self.truncate()
        return written

    def tell(self) -> int:
        raise io.UnsupportedOperation


def export_csv(games: Iterable[Game]) -> str:
    """One row an end. It opens with a byte-order mark, without which Excel garbles accents."""
    text = io.StringIO()
    rows = csv.writer(text)
    rows.writerow(CSV_COLUMNS)
    for game in (game for game in games if not game.voided):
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
