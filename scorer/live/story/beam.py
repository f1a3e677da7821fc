"""The few best stories, which each rest reorders; and when they agree that an end is over."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from heapq import heappop, heappush
from itertools import count

from scorer.live.story.changes import MARGIN, Draft
from scorer.live.story.clearing import beginnings
from scorer.live.story.costs import COSTS
from scorer.live.story.interval import accounts, sequels
from scorer.live.story.sight import Sight
from scorer.live.story.story import Call, Story, Terms
from scorer.result import THRESHOLD
from scorer.rules.end import EndScore
from scorer.rules.ruleset import Colour

WIDTH = 16  # the stories that are kept
MERGING = 1.0  # by which one may trail the last of them, since two that come to the same are worth more
LIKELY_OVER = 0.95  # the probability from which an end is recorded, unless waiting may spare a question
NEXT_SHOTS = 2  # after which it is recorded in any case
UNTRUSTED = ("no_clear_view", "moved_by_hand", "not_put_back")  # doubts that leave the score unknown

Stories = tuple[Story, ...]  # the likeliest first


def kept(stories: Iterable[Story]) -> Stories:
    """Those that have come to the same are one, with the probability of all."""
    merged: dict[tuple[object, ...], Story] = {}
    for story in sorted(stories, key=lambda one: one.cost):
        if (same := merged.setdefault(story.key, story)) is not story:
            merged[story.key] = replace(same, cost=same.cost - math.log1p(math.exp(same.cost - story.cost)))
    best = sorted(merged.values(), key=lambda one: one.cost)[:WIDTH]
    return tuple(
        replace(one, cost=one.cost - best[0].cost) for one in best if one.cost < best[0].cost + MARGIN
    )


def advanced(stories: Stories, sight: Sight, terms: Terms) -> Stories:
    """Accounts are finished from the cheapest on, until none that is left could be kept."""
    starts = [one for story in stories for one in beginnings(story, sight, terms)]
    order, found, least = count(), list[Story](), dict[tuple[object, ...], float]()
    queue: list[tuple[float, int, Story, Draft | None]] = sorted(
        (one.cost, next(order), one, None) for one in starts
    )
    limit = math.inf
    while queue and queue[0][0] < limit:
        _, _, start, account = heappop(queue)
        if account is None:
            for account in accounts(start, sight, limit):
                heappush(queue, (account.cost, next(order), start, account))
            continue
        its_terms = (
            replace(terms, first=_next_starter(start.finished, sight), is_entered=False)
            if start.finished
            else terms
        )
        for sequel in sequels(start, account, sight, its_terms, limit):
            found.append(sequel)
            least[sequel.key] = min(least.get(sequel.key, math.inf), sequel.cost)
        costs = [*sorted(least.values()), *[math.inf] * WIDTH]
        limit = min(costs[0] + MARGIN, costs[WIDTH - 1] + MERGING)
    return kept(found)


def _next_starter(finished: Story, sight: Sight) -> Colour:
    scorer = finished.lie.scores(sight.sheet.reach)[0].team
    return next((team for team in sight.teams if team == scorer), finished.shots[0].team)


def probabilities(stories: Stories) -> list[float]:
    odds = [math.exp(-story.cost) for story in stories]
    return [one / sum(odds) for one in odds]


def likely_calls(stories: Stories, least: float) -> list[Call]:
    """Of the best story's calls, those that stories with so much of the probability make."""
    shares = probabilities(stories)
    made = [{call.key for call in (story.finished or story).calls} for story in stories]
    calls = (stories[0].finished or stories[0]).calls
    return [
        call
        for call in calls
        if sum(p for p, keys in zip(shares, made, strict=True) if call.key in keys) >= least
    ]


@dataclass(frozen=True)
class Ending:
    """An end that is over, by the best story."""

    story: Story
    agreement: float  # the probability of the stories that give its score
    rivals: dict[EndScore, float]  # and of each other score
    doubt: str | None  # what the likeliest of those says is amiss
    calls: Sequence[Call]
    explanation: tuple[str, ...]


def _scores(story: Story, best: Story, reach: float, terms: Terms) -> list[EndScore | None]:
    """Those that a story leaves open, as likely as each other. None is any score."""
    end = story.finished or story
    last = end.piece(end.shots[-1].piece) if end.shots else None
    # A shot that was not seen to its end could have done anything.
    is_unseen = (end.doubt == "shots_missing" and end.was_away) or (
        last and last.presence == "missing" and last.mark is None
    )
    if (
        is_unseen
        or (end is story and story.shots_left(terms) > 0)
        or end.doubt in UNTRUSTED
        or end.is_entered > best.is_entered
    ):
        return [None]
    return [*dict.fromkeys(end.lie.scores(reach, end.lie.absent))]


def ending(
    stories: Stories, sight: Sight, terms: Terms, *, is_forced: bool, call_probability: float
) -> Ending | None:
    """None while later rests may yet say otherwise."""
    best, shares, reach = stories[0].finished, probabilities(stories), sight.sheet.reach
    if best is None:
        return None
    score, doubt = best.lie.scores(reach)[0], None
    odds: dict[EndScore | None, float] = defaultdict(float)
    for story, share in zip(stories, shares, strict=True):
        scores = _scores(story, best, reach, terms)
        for one in scores:
            odds[one] += share / len(scores)
        if scores != [score] and not doubt:
            end = story.finished or story
            doubt = end.doubt or ("piece_missing" if end.lie.absent else "play_unclear")
    over = sum(share for story, share in zip(stories, shares, strict=True) if story.finished)
    may_become_final = odds[score] < THRESHOLD <= odds[score] + 1 - over and not best.is_entered
    is_agreed = over >= THRESHOLD or (over >= LIKELY_OVER and not may_become_final)
    # One bad reading can lose every piece, so a hand or a second look must bear it out.
    is_borne_out = (sight.at_s, "cleared with no hand seen", 1) not in stories[0].turns or stories[0].shots
    if not (is_forced or (is_agreed and is_borne_out) or len(stories[0].shots) >= NEXT_SHOTS):
        return None
    rivals = {one: share for one, share in odds.items() if one and one != score}
    return Ending(
        best, odds[score], rivals, doubt, likely_calls(stories, call_probability), tuple(explained(stories))
    )


def after_ending(stories: Stories) -> Stories:
    return kept(replace(story, finished=None, turns=()) for story in stories if story.finished)


def explained(stories: Stories) -> Iterator[str]:
    """The chosen story step by step, and where its nearest rival differs."""

    def lines(turns: Iterable[tuple[float, str, float]], sign: str = " ") -> Iterator[tuple[float, str]]:
        for at_s, name, times in turns:
            if (cost := COSTS[name] * times) >= 0.05:
                yield at_s, f"  {sign} {at_s:7.1f} s {cost:5.1f}  {name}"

    (best, *others), shares = stories, probabilities(stories)
    yield f"  The chosen story ({shares[0]:.1%}), with what each step costs:"
    yield from (line for _, line in lines(best.turns))
    for rival in others[:1]:
        yield f"  Its nearest rival ({shares[1]:.2%}) costs {rival.cost:.1f} more:"
        own, theirs = (
            [turn for turn in a.turns if turn not in b.turns] for a, b in ((best, rival), (rival, best))
        )
        yield from (line for _, line in sorted([*lines(own, "-"), *lines(theirs, "+")]))
