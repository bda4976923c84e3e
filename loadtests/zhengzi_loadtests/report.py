"""A load test's results as a table, and as a page with a plot of latency against throughput."""

import html
import io
from collections import defaultdict
from collections.abc import Sequence

from zhengzi_loadtests.outcomes import Objective, Outcome, Stage, percentile
from zhengzi_loadtests.scenarios import LONG_KINDS
from zhengzi_loadtests.tables import duration

HEADER = ("Scenario", "Offered/s", "Kind", "Calls", "Calls/s", "Characters/s", "p50", "p95", "p99")

_STYLE = (
    "body{font:15px system-ui;margin:2em auto;max-width:64em}table{border-collapse:collapse}"
    "td,th{border-bottom:1px solid #ccc;padding:.3em .8em;text-align:left}svg{max-width:100%}"
)


def rows(stages: Sequence[Stage]) -> list[list[str]]:
    """One for each stage and kind of call. Failed calls have rows of their own."""
    table = []
    for stage in stages:
        groups: dict[str, list[Outcome]] = defaultdict(list)
        for outcome in stage.outcomes:
            groups[outcome.label].append(outcome)
        elapsed = stage.elapsed
        for label, group in sorted(groups.items()):
            latencies = [outcome.latency for outcome in group]
            table.append(
                [
                    stage.scenario,
                    f"{stage.rate:g}",
                    label,
                    f"{len(group):,}",
                    f"{len(group) / elapsed:,.1f}",
                    f"{sum(outcome.characters for outcome in group) / elapsed:,.0f}",
                    *(duration(percentile(latencies, percent)) for percent in (50, 95, 99)),
                ]
            )
    return table


def page(stages: Sequence[Stage], objective: Objective, verdicts: Sequence[str]) -> str:
    def row(cells: Sequence[str], tag: str) -> str:
        return f"<tr>{''.join(f'<{tag}>{html.escape(cell)}</{tag}>' for cell in cells)}</tr>"

    return "\n".join(
        [
            '<!doctype html><html lang="en"><meta charset="utf-8"><title>Zhengzi load test</title>',
            f"<style>{_STYLE}</style><h1>Zhengzi load test</h1>",
            *(f"<p>{html.escape(verdict)}</p>" for verdict in verdicts),
            _plot(stages, objective),
            f"<table>{row(HEADER, 'th')}",
            *(row(cells, "td") for cells in rows(stages)),
            "</table></html>",
        ]
    )


def _plot(stages: Sequence[Stage], objective: Objective) -> str:
    from matplotlib.figure import Figure

    scenarios = list(dict.fromkeys(stage.scenario for stage in stages))
    figure = Figure(figsize=(max(7, 4 * len(scenarios)), 4), layout="constrained")
    for place, scenario in enumerate(scenarios, 1):
        axes = figure.add_subplot(1, len(scenarios), place, title=scenario, yscale="log")
        own = [stage for stage in stages if stage.scenario == scenario and stage.served]
        own.sort(key=lambda stage: stage.rate)
        # Where short calls share the server with long ones, theirs is the latency that matters.
        long = all(outcome.kind in LONG_KINDS for stage in own for outcome in stage.served)
        latencies = {
            len(stage.served) / stage.elapsed: milliseconds
            for stage in own
            if (
                milliseconds := [
                    each.latency * 1000
                    for each in stage.served
                    if (each.kind in LONG_KINDS) == long
                ]
            )
        }
        for percent in (50, 99):
            points = [percentile(values, percent) for values in latencies.values()]
            axes.plot(list(latencies), points, marker="o", label=f"p{percent}")
        bound = objective.long_seconds if long else objective.short_seconds
        axes.axhline(bound * 1000, color="grey", linestyle="--", label="objective")
        axes.set(xlabel="right answers per second", ylabel="latency (ms)", xlim=(0, None))
        axes.legend()
    svg = io.StringIO()
    figure.savefig(svg, format="svg")
    return svg.getvalue()[svg.getvalue().index("<svg") :]
