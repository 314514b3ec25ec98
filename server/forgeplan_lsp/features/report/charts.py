"""The geometry of the charts. Coordinates run from 0 to 100, and the page stretches them."""

from datetime import date
from itertools import pairwise
from typing import NamedTuple

from forgeplan_lsp.engine.vocabulary import BUCKETS, Bucket
from forgeplan_lsp.features.history.trend import Trend, TrendEvent

_TODAY_X = 97  # leaves room to show a change that was made today


class Shape(NamedTuple):
    bucket: Bucket | None
    path: str


class Chart(NamedTuple):
    start: date
    ticks: list[str]  # from the top
    shapes: list[Shape]


def build_bucket_chart(trend: Trend, today: date) -> Chart | None:
    """Stacks the buckets, with the trusted decisions at the bottom."""
    days = sorted(trend.counts)
    while days and not trend.counts[days[0]]:
        del days[0]
    if not days:
        return None
    most = max(trend.counts[day].total() for day in days)
    top, xs = most + most % 2, [*(_x(day, days[0], today) for day in days), 100]
    floor, shapes = [0] * len(days), []
    for bucket in (*reversed(BUCKETS), None):
        ceiling = [below + trend.counts[day][bucket] for day, below in zip(days, floor, strict=True)]
        if ceiling != floor:
            outline = _steps(xs, ceiling, top) + _steps(xs, floor, top)[::-1]
            shapes.append(Shape(bucket, f"M{' '.join(outline)}Z"))
        floor = ceiling
    return Chart(days[0], [str(top), str(top // 2), "0"], shapes)


def build_score_chart(newest_first: list[TrendEvent], today: date) -> Chart:
    events = newest_first[::-1]
    xs = [*(_x(event.day, events[0].day, today) for event in events), 100]
    shapes, previous = [], events[0].rating.r_eff
    for event, (left, right) in zip(events, pairwise(xs), strict=True):
        score = event.rating.r_eff
        shapes.append(Shape(event.rating.bucket, f"M{left},{_y(previous, 1)}V{_y(score, 1)}H{right}"))
        previous = score
    return Chart(events[0].day, ["1.0", "0.5", "0"], shapes)


def _steps(xs: list[float], values: list[int], top: int) -> list[str]:
    return [f"{x},{_y(value, top)}" for ends, value in zip(pairwise(xs), values, strict=True) for x in ends]


def _x(day: date, start: date, today: date) -> float:
    return round(_TODAY_X * (day - start).days / max((today - start).days, 1), 2)


def _y(value: float, top: int) -> float:
    return round(100 - 100 * value / top, 2)
