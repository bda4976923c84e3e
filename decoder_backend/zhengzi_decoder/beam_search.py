"""The best path through a lattice once terms are rewarded: ECSpell's equations 13 to 15."""

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from zhengzi_decoder.encoding import Lattice


class Reward(NamedTuple):
    """What a path earns by spelling `term` at `start`."""

    start: int
    term: str
    gains: tuple[float, ...]
    """One for each character. Where rewarded terms overlap, a character is paid for once."""

    @property
    def end(self) -> int:
        return self.start + len(self.term)


class Change(NamedTuple):
    character: str
    confidence: float
    rivals: dict[str, float]
    """The probability of each other replacement."""
    by_term: bool


def best_changes(
    text: str, lattice: Lattice, rewards: Sequence[Reward], beam: int
) -> dict[int, Change]:
    """Where the best path of equation 15 leaves `text`. Confidence is a share of the beam."""
    changes: dict[int, Change] = {}
    unrewarded = dict(lattice)
    for start, end, cluster in _clusters(rewards):
        paths = _search(text, lattice, cluster, range(start, end), beam)
        changes |= _read_changes(text, start, _probabilities(paths), cluster)
        for offset in range(start, end):
            unrewarded.pop(offset, None)
    for offset, scores in unrewarded.items():
        if max(scores.values()) > scores.get(text[offset], -math.inf):
            changes |= _read_changes(text, offset, _probabilities(scores), ())
    return changes


def _clusters(rewards: Sequence[Reward]) -> Iterator[tuple[int, int, list[Reward]]]:
    """Runs of overlapping terms. The network scores offsets apart, so each run has its own beam."""
    cluster: list[Reward] = []
    end = 0
    for reward in sorted(rewards):
        if cluster and reward.start >= end:
            yield cluster[0].start, end, cluster
            cluster = []
        cluster.append(reward)
        end = max(end, reward.end)
    if cluster:
        yield cluster[0].start, end, cluster


def _search(
    text: str, lattice: Lattice, rewards: Sequence[Reward], span: range, beam: int
) -> dict[str, float]:
    """The `beam` best spellings of `span`, and their scores.

    A path advances by one character, or by the whole rest of a term. So a term whose characters
    are all unlikely collects its reward before the beam can drop it.
    """
    columns = {offset: lattice.get(offset) or {text[offset]: 0.0} for offset in span}
    arrivals: dict[int, dict[str, float]] = defaultdict(dict, {span.start: {"": 0.0}})
    for offset in span:
        paths = _best(arrivals.pop(offset), beam)
        moves = [("", character, score) for character, score in columns[offset].items()]
        for reward in rewards:
            done = offset - reward.start
            if 0 <= done < len(reward.term) and reward.gains[done]:
                rest = reward.term[done:]
                model_score = sum(columns[at][c] for at, c in enumerate(rest, offset))
                moves.append((reward.term[:done], rest, model_score + sum(reward.gains[done:])))
        for behind, ahead, gain in moves:
            arrived = arrivals[offset + len(ahead)]
            for path, score in paths.items():
                if path.endswith(behind) and score + gain > arrived.get(path + ahead, -math.inf):
                    arrived[path + ahead] = score + gain
    return _best(arrivals[span.stop], beam)


def _best(paths: dict[str, float], count: int) -> dict[str, float]:
    if len(paths) <= count:
        return paths
    return {path: paths[path] for path in heapq.nlargest(count, paths, key=paths.__getitem__)}


def _probabilities(scores: dict[str, float]) -> dict[str, float]:
    best = max(scores.values())
    weights = {path: math.exp(score - best) for path, score in scores.items()}
    total = sum(weights.values())
    return {path: weight / total for path, weight in weights.items()}


def _read_changes(
    text: str, start: int, paths: dict[str, float], rewards: Sequence[Reward]
) -> dict[int, Change]:
    best = max(paths, key=paths.__getitem__)
    changes = {}
    for offset, character in enumerate(best, start):
        if character != text[offset]:
            shares: dict[str, float] = defaultdict(float)
            for path, probability in paths.items():
                shares[path[offset - start]] += probability
            confidence = min(1.0, shares.pop(character))
            shares.pop(text[offset], None)
            changes[offset] = Change(character, confidence, dict(shares), by_term=False)
    # The changes that spell one term stand or fall together.
    for reward in rewards:
        if best.startswith(reward.term, reward.start - start):
            offsets = [offset for offset in changes if reward.start <= offset < reward.end]
            confidence = min(changes[offset].confidence for offset in offsets)
            for offset in offsets:
                changes[offset] = changes[offset]._replace(confidence=confidence, by_term=True)
    return changes
