"""Random taps on two screens over a bad network, in any browser."""

import random
from collections import Counter
from pathlib import Path

from scorer.rules import events as e
from scorer.rules.words import step_phrase
from tests.playing import terms

FINGERS = (Path(__file__).parent / "fingers.js").read_text()
LINE_SCORE = (
    "[...document.querySelectorAll('#line tbody tr')]"
    ".map((row) => [...row.querySelectorAll('.points')].map((cell) => Number(cell.textContent)))"
)
TAPS = 10  # on each screen


class RandomPlay:
    def __init__(self, session, network, seed):
        dice = random.Random(seed)
        # An answer must sometimes beat the second tap, which then meets the next end's keys.
        network.delay_s = lambda: dice.uniform(0, 0.6) if dice.random() < 0.3 else 0
        network.loses_answer = lambda: dice.random() < 0.15
        self._session, self._seed, self._recorded = session, seed, Counter()
        session.start(terms(ends=99))
        session.subscribe_to_games(self._note)

    def script(self, screen):
        """Starts one screen's fingers. When they have finished, `window.played` is set."""
        seed = 1_000_003 * (2 * self._seed + screen + 1)
        return (
            f"{FINGERS}; void fingers.playAtRandom({seed}, {TAPS}).then((played) => (window.played = played))"
        )

    def check(self, played):
        """Every change in the record was meant, and all else that was meant was refused in so many words."""
        meant = Counter(intent for screen in played for intent in screen["intents"])
        assert self._recorded - meant == Counter()
        assert (meant - self._recorded).total() == sum(screen["refusals"] for screen in played)
        assert self._recorded.total() >= TAPS // 2

    def screen_agrees(self):
        """An expression that is true once the screen shows the record."""
        game = self._session.snapshot.game
        rows = [[end.points if end.team == team else 0 for end in game.ends] for team in game.terms.colours]
        return f"JSON.stringify({LINE_SCORE}) === JSON.stringify({rows})"

    def _note(self, before, event, _):
        if isinstance(event, e.Undone):
            self._recorded[f"undo {step_phrase(before.last_step)}"] += 1
        else:
            verb = "score" if isinstance(event, e.EndScored) else "correct"
            self._recorded[f"{verb} {event.end} {event.team or 'null'} {event.points}"] += 1
