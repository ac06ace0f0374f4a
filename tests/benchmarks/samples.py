"""Compares libraries only in runs whose cores were equally far apart."""

import math
from dataclasses import dataclass
from statistics import median

TOLERANCE = 1.5


@dataclass(frozen=True)
class Sample:
    microseconds: float
    distances: tuple[float, ...] = ()  # Before and after; see core_distance.h.

    def was_at(self, distance: float) -> bool:
        return all(distance / TOLERANCE <= own <= distance * TOLERANCE for own in self.distances)


def comparable(runs: list[list[Sample]]) -> list[list[Sample]]:
    """Each library's samples at the distance that is commonest among all."""
    distances = [each for samples in runs for sample in samples for each in sample.distances]

    def at(distance: float) -> list[list[Sample]]:
        return [[sample for sample in samples if sample.was_at(distance)] for samples in runs]

    return at(max(distances, default=0, key=lambda distance: sum(map(len, at(distance)))))


def medians(runs: list[list[Sample]]) -> list[float]:
    """Of all a library's samples, if none is comparable; infinite if it has none."""
    return [
        median([sample.microseconds for sample in chosen or samples] or [math.inf])
        for chosen, samples in zip(comparable(runs), runs)
    ]
