"""Collects the times of many cases, and keeps failures apart from them."""

from collections import defaultdict
from statistics import median

from tests.bench.interfaces import Failed
from tests.bench.sessions import milliseconds, p95, table
from tests.editor_client import ErrorReply


class Timings:
    def __init__(self):
        self._times, self._failures = defaultdict(list), defaultdict(list)

    def measure(self, row, case, action):
        times = self._times[row]
        try:
            times.append((milliseconds(action), case))
        except (Failed, ErrorReply) as failure:
            self._failures[row].append(f"{case}: {failure}")

    def show(self, title):
        """A decision may refuse an operation. A row in which every case fails stops the benchmark."""
        rows = []
        for row, cases in self._times.items():
            times = [time for time, _ in cases]
            figures = [median(times), p95(times), *max(cases)] if cases else [""] * 4
            rows.append([row, len(cases), *figures, len(self._failures[row]) or ""])
        header = ["", "Timed", "Median", "95th percentile", "Slowest", "Slowest case", "Failed"]
        table(f"{title}, ms", header, rows)
        for row, failures in self._failures.items():
            if failures:
                print(f"\nThe first failure of {row}, {' '.join(failures[0].split())[:400]}")
        if untimed := [row for row, cases in self._times.items() if not cases]:
            raise SystemExit(f"No case succeeded for {', '.join(untimed)}.")
