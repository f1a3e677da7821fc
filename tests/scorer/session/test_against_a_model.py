"""Any run of ends, edits and undos gives the game that a pencil and paper would."""

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from scorer.rules import events as e
from scorer.rules.history import end_history
from scorer.session import Refused, Session
from tests.playing import BLANK, BLUE, RED, exported, imported, terms

OTHER = {RED: BLUE, BLUE: RED, None: None}
TEAMS = st.sampled_from([RED, BLUE])
# Few different scores, so that games are often level.
SCORES = st.sampled_from([BLANK, (RED, 1), (BLUE, 1), (RED, 2), (BLUE, 2)])


class PencilAndPaper(RuleBasedStateMachine):
    """A sheet is (ends, who conceded). Every change copies it, and undo throws the last copy away.

    A second game is played with the colours swapped, and must stay its mirror.
    """

    @initialize(
        game=st.sampled_from(["coin", "table"]), ends=st.integers(1, 4), first=TEAMS, draws=st.booleans()
    )
    def start(self, game, ends, first, draws):
        self.scheduled, self.first, self.draws = ends, first, draws
        self.sheets = [([], None)]
        self.revision = 1
        self.session = Session()
        self.mirror_id, self.id = (
            self.session.start(
                terms(game, ends=ends, pieces=2, first=team, draw_allowed=draws, players=(("Ann",), ()))
            ).id
            for team in (OTHER[first], first)
        )

    def teardown(self):
        if hasattr(self, "session"):
            with self.session, Session() as elsewhere:
                imported(elsewhere, exported(self.session))
                assert elsewhere.game(self.id) == self.session.game(self.id)

    def read_sheet(self):
        """The ends that count, the totals, who starts next, and whether the ends have decided it."""
        counted, totals, starter = [], {RED: 0, BLUE: 0}, self.first
        for team, points in self.sheets[-1][0]:
            counted.append((starter, team, points))
            if team:
                totals[team] += points
                starter = team
            if len(counted) >= self.scheduled and (self.draws or totals[RED] != totals[BLUE]):
                return counted, totals, starter, True
        return counted, totals, starter, False

    def is_open(self):
        return not self.read_sheet()[3] and not self.sheets[-1][1]

    def send(self, is_allowed, make, team=None):
        if not is_allowed:
            with pytest.raises(Refused):
                self.session.apply(self.id, make(team))
            return False
        self.session.apply(self.id, make(team), if_revision=self.revision)
        self.session.apply(self.mirror_id, make(OTHER[team]))
        self.revision += 1
        return True

    @rule(scores=st.lists(SCORES, min_size=1, max_size=3), slip=st.sampled_from([0, 0, 0, 0, 1, -1]))
    def score_ends(self, scores, slip):
        for team, points in scores:
            ends, conceded = self.sheets[-1]
            event = e.EndScored(len(ends) + 1 + slip, team, points)
            if self.send(
                self.is_open() and not slip, lambda team, it=event: e.EndScored(it.end, team, it.points), team
            ):
                self.sheets.append(([*ends, (team, points)], conceded))

    @rule(number=st.integers(0, 5), score=SCORES)
    def correct(self, number, score):
        ends, conceded = self.sheets[-1]
        if self.send(
            1 <= number <= len(self.read_sheet()[0]),
            lambda team: e.EndCorrected(number, team, score[1]),
            score[0],
        ):
            self.sheets.append(([*ends[: number - 1], score, *ends[number:]], conceded))

    @precondition(lambda self: self.revision % 3 == 0)
    @rule(team=TEAMS)
    def concede(self, team):
        if self.send(self.is_open(), e.Conceded, team):
            self.sheets.append((self.sheets[-1][0], team))

    @rule()
    def undo(self):
        if self.send(len(self.sheets) > 1, lambda _: e.Undone()):
            self.sheets.pop()

    @invariant()
    def agrees(self):
        game, mirror = self.session.snapshot.game, self.session.game(self.mirror_id)
        counted, totals, starter, is_decided = self.read_sheet()
        conceded = self.sheets[-1][1]
        leader = None if totals[RED] == totals[BLUE] else max(totals, key=totals.get)
        if is_decided:
            outcome = ("won" if leader else "drawn"), leader
        else:
            outcome = ("conceded" if conceded else None), OTHER[conceded]
        is_hopeless = abs(totals[RED] - totals[BLUE]) > 2 * max(0, self.scheduled - len(counted))
        assert [(end.first, end.team, end.points) for end in game.ends] == counted
        assert (game.totals, game.hammer, game.revision) == (totals, OTHER[starter], self.revision)
        assert (game.result, game.winner) == outcome
        assert game.out_of_reach == (OTHER[leader] if is_hopeless and self.is_open() else None)
        for end in game.ends:
            *_, last = end_history(
                [entry.event for entry in self.session.record(self.id).entries], end.number
            )
            assert (last.team, last.points) == (end.team, end.points)
        ann = self.session.player("Ann").by_game[game.terms.game]
        assert (ann["games"], ann["wins"]) == (2, bool(game.winner))  # she is red in both, so wins just one
        assert ann["points_with_hammer"] + ann["points_without_hammer"] == sum(totals.values())
        assert (mirror.result, mirror.winner, mirror.hammer) == (game.result, OTHER[game.winner], starter)


TestAgainstPencilAndPaper = PencilAndPaper.TestCase
TestAgainstPencilAndPaper.settings = settings(stateful_step_count=30)
