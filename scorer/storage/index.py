"""Summaries of games and running totals of players, so that no list or page has to read every game.

They are derived from the log, and change in the same transaction as it does. A release that changes what
they hold raises the database's version, which rebuilds them.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from scorer.rules.diagram import Point
from scorer.rules.game import Game
from scorer.rules.statistics import appearances
from scorer.rules.terms import name_key
from scorer.storage.database import Database
from scorer.storage.serialisers import COPY_MARK, Json, summary_json

GAME_NUMBER = "(SELECT number FROM games WHERE id = ?)"
PLOTTED_GAMES = 25  # a player's latest with a camera: several hundred stops, and a plot still readable
_LATEST_NAME = "(SELECT name FROM appearances WHERE player = {} ORDER BY started_at DESC, game DESC LIMIT 1)"


@dataclass(frozen=True)
class PlayerTotals:
    name: str  # as it was last spelt
    by_game: dict[str, Counter[str]]  # by the kind of game: `Appearance.outcome` and `counts`, summed
    against: dict[str, Counter[str]]  # by rival: `Appearance.outcome`, summed
    stops: dict[str, list[Point]]  # by the kind of game


class GameIndex:
    def __init__(self, db: Database, load: Callable[[str], Game]) -> None:
        self._db, self._load = db, load

    def rebuild(self, game_ids: Iterable[str]) -> None:
        for table in ("summaries", "appearances", "tallies"):
            self._db.execute(f"DELETE FROM {table}")
        for game_id in game_ids:
            self.update(None, self._load(game_id))

    def update(self, before: Game | None, game: Game) -> None:
        old_id = self._counted(game.id)
        self._db.execute(
            f"INSERT OR REPLACE INTO summaries VALUES ({GAME_NUMBER}, ?, ?, ?)",
            *(game.id, game.started_at, game.voided, json.dumps(summary_json(game))),
        )
        new_id = self._counted(game.id)
        if game.id in (old_id, new_id):
            old = before if old_id == game.id else self._load(old_id) if old_id else None
            self._recount(old, game if new_id == game.id else self._load(new_id) if new_id else None)

    def people_by_game(self, player: str) -> dict[str, set[str]]:
        """The keys of everybody in each of a player's games, voided ones and copies too."""
        games = {}
        for (body,) in self._db.execute("SELECT body FROM summaries"):
            game = json.loads(body)
            people = {name_key(name) for team in game["teams"] for name in team["players"] or [team["name"]]}
            if name_key(player) in people:
                games[game["id"]] = people - {""}
        return games

    def _counted(self, game_id: str) -> str | None:
        """Of a game and its imported copies, the first that is not voided is in the players' figures."""
        original = game_id.rstrip(COPY_MARK)
        [(counted,)] = self._db.execute(
            "SELECT min(id) FROM games CROSS JOIN summaries ON game = number "
            "WHERE (id = ? OR id BETWEEN ? AND ?) AND rtrim(id, ?) = ? AND NOT voided",
            *(original, original + COPY_MARK, f"{original}z", COPY_MARK, original),
        )
        return str(counted) if counted else None

    def _recount(self, old: Game | None, new: Game | None) -> None:
        change: Counter[tuple[str, ...]] = Counter()
        if old:
            change.subtract(_tallies(old))
            self._db.execute_many(
                f"DELETE FROM appearances WHERE player = ? AND started_at = ? AND game = {GAME_NUMBER}",
                [(name_key(name), old.started_at, old.id) for t in old.terms.teams for name in t.people],
            )
        if new:
            change.update(_tallies(new))
            for part in appearances(new):
                stops = json.dumps(part.stops, separators=(",", ":")) if part.stops else None
                self._db.execute(
                    f"INSERT INTO appearances VALUES (?, ?, {GAME_NUMBER}, ?, ?, ?)",
                    *(name_key(part.name), new.started_at, new.id, part.name, new.terms.game, stops),
                )
        self._db.execute_many(
            "INSERT INTO tallies VALUES (?, ?, ?, ?, ?) "
            "ON CONFLICT (player, scope, subject, name) DO UPDATE SET count = count + excluded.count",
            [(*key, count) for key, count in change.items() if count],
        )

    def summaries(
        self, limit: int, before: str | None = None, *, player: str | None = None, voided: bool = False
    ) -> list[Json]:
        """The last played come first. `before` is the last game of the previous page."""
        query = "SELECT body FROM summaries AS listed WHERE voided = ?"
        given: list[object] = [voided]
        if player is not None:
            query = "SELECT body FROM appearances AS listed JOIN summaries USING (game) WHERE player = ?"
            given = [name_key(player)]
        order = "listed.started_at, listed.game"
        if before:
            query += f" AND ({order}) < (SELECT started_at, game FROM summaries WHERE game = {GAME_NUMBER})"
            given.append(before)
        query += " ORDER BY listed.started_at DESC, listed.game DESC LIMIT ?"
        return [json.loads(body) for (body,) in self._db.execute(query, *given, limit)]

    def players(self) -> dict[str, Counter[str]]:
        """Everybody who has played, with their totals over all kinds of game."""
        players: defaultdict[str, Counter[str]] = defaultdict(Counter)
        for player, name, count in self._db.execute(
            f"SELECT {_LATEST_NAME.format('tallies.player')}, name, sum(count) FROM tallies "
            "WHERE scope = 'game' AND count > 0 GROUP BY player, name"
        ):
            players[player][name] = count
        return dict(players)

    def player(self, name: str) -> PlayerTotals | None:
        key = name_key(name)
        [(spelt,)] = self._db.execute(f"SELECT {_LATEST_NAME.format('?')}", key)
        if spelt is None:
            return None
        totals = PlayerTotals(spelt, {}, {}, {})
        for scope, subject, rival, counted, count in self._db.execute(
            f"SELECT scope, subject, {_LATEST_NAME.format('tallies.subject')}, name, count FROM tallies "
            "WHERE player = ? AND count > 0",
            key,
        ):
            counters, about = (totals.against, rival) if scope == "rival" else (totals.by_game, subject)
            counters.setdefault(about, Counter())[counted] = count
        for kind, stops in self._db.execute(
            "SELECT kind, stops FROM appearances WHERE player = ? AND stops IS NOT NULL "
            "ORDER BY started_at DESC, game DESC LIMIT ?",
            *(key, PLOTTED_GAMES),
        ):
            totals.stops.setdefault(kind, []).extend(json.loads(stops))
        return totals


def _tallies(game: Game) -> Counter[tuple[str, ...]]:
    """By player, scope, subject and the name of the count."""
    tallies: Counter[tuple[str, ...]] = Counter()
    for part in appearances(game):
        scopes = [("game", str(game.terms.game), part.outcome + part.counts)]
        scopes += [("rival", name_key(rival), part.outcome) for rival in part.rivals]
        for scope, subject, counts in scopes:
            tallies.update({(name_key(part.name), scope, subject, name): n for name, n in counts.items()})
    return tallies
