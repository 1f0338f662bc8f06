"""The tables of speed-ups, with their geometric means."""

from __future__ import annotations

import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from benchlib import Ratio, paired_ratio, print_table
from programs import Kind, Program

OURS, PEERS = ("tunan", "tunan-all"), ("pgo", "search")
# A column, and the one that it is measured against.
Pair = tuple[str, str]


@dataclass
class Result:
    program: Program
    times: dict[str, list[float]] = field(default_factory=dict)
    """By column, the seconds that each round took."""
    costs: dict[str, float] = field(default_factory=dict)
    """By column, the seconds that making the build took."""
    faults: dict[str, str] = field(default_factory=dict)
    """By column, why there are no times."""

    def ratio(self, column: str, other: str) -> Ratio | None:
        if column not in self.times or other not in self.times:
            return None
        return paired_ratio(self.times[other], self.times[column])


def _program_row(result: Result, pairs: Sequence[Pair]) -> list[str]:
    ratios = [result.ratio(*pair) for pair in pairs]
    reach = max((max(each.high - each.value, each.value - each.low) for each in ratios if each), default=0)
    cells = (f"{ratio.value:.3f}" if ratio else result.faults.get(column, "")
             for (column, _), ratio in zip(pairs, ratios))
    return [result.program.name, *cells, f"{reach:.3f}" if reach else ""]


def _mean(results: Sequence[Result], pair: Pair) -> str:
    """Empty unless every program has the figure, so that a row's means are of the same programs."""
    values = [ratio.value for result in results if (ratio := result.ratio(*pair))]
    return f"**{statistics.geometric_mean(values):.3f}**" if len(values) == len(results) else ""


def _groups(results: Sequence[Result]) -> Iterator[tuple[str, Sequence[Result]]]:
    for kind in Kind:
        yield kind.value, [result for result in results if result.program.kind is kind]
    native = [result for result in results if not result.program.is_java]
    if len(native) < len(results):
        yield "All but Java", native
    yield "All", results


def _print_ratios(first: str, results: Sequence[Result], pairs: Sequence[Pair]) -> None:
    names = [f"`{column}`" + ("" if other == "O2" else f" over `{other}`") for column, other in pairs]
    means = [[name, *(_mean(group, pair) for pair in pairs), ""] for name, group in _groups(results) if group]
    figures = [_program_row(result, pairs) for result in results]
    if rows := [row for row in figures + means if any(row[1:])]:
        print_table([first, *names, "±"], rows)
        print()


def _print_costs(results: Sequence[Result], columns: Sequence[str]) -> None:
    columns = ["O2", *(column for column in columns if column in (*OURS, "search"))]
    print_table(["Seconds to make", *(f"`{column}`" for column in columns)],
                ([result.program.name, *(f"{result.costs[column]:.0f}" if column in result.costs else ""
                                         for column in columns)] for result in results))
    print()


def print_results(compiler: str, results: Sequence[Result], columns: Sequence[str]) -> None:
    rivals = [(ours, peer) for ours in OURS for peer in PEERS if ours in columns and peer in columns]
    for title, set_aside in ("development programs", False), ("programs set aside", True):
        if part := [result for result in results if result.program.set_aside == set_aside]:
            print(f"#### {compiler}, {title}\n")
            _print_ratios("Over `-O2`", part, [(column, "O2") for column in columns])
            if rivals:
                _print_ratios("Over the peers", part, rivals)
            _print_costs(part, columns)
