"""What `evaluate` gives. pandas and matplotlib are imported when needed."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame

METRICS = {"accuracy": "Accuracy", "auc": "AUC", "rmse": "RMSE"}


@dataclass(frozen=True)
class Curve:
    """One policy's metric at each budget."""

    name: str
    metric: str
    budgets: list[float]
    values: list[float]
    area: float
    """The curve's mean height."""
    report: dict[str, Any] = field(repr=False)
    """Its line of `hunch eval --json`."""


class Curves(dict[str, Curve]):
    """Each policy's curve, by its name."""

    def to_pandas(self) -> DataFrame:
        """A row for each policy and budget."""
        import pandas

        return pandas.json_normalize(
            [
                {"name": name, "metric": curve.metric, **point}
                for name, curve in self.items()
                for point in curve.report["curve"]
            ]
        )

    def plot(self, axes: Axes | None = None) -> Axes:
        """Draws each curve with its 95% interval, on these axes or in a new figure."""
        if axes is None:
            from matplotlib import pyplot

            axes = pyplot.subplots(layout="constrained")[1]
        lines = []
        for curve in self.values():
            lines += axes.plot(curve.budgets, curve.values, marker=".", label=curve.name)
            low, high = ([p[end] for p in curve.report["curve"]] for end in ("low", "high"))
            if None not in low:
                colour = lines[-1].get_color()
                axes.fill_between(curve.budgets, low, high, color=colour, alpha=0.15, linewidth=0)
            axes.set(xlabel="Budget", ylabel=METRICS[curve.metric])
        for name in axes.legend(lines, list(self)).get_texts():
            name.set_parse_math(False)
        return axes


def read_curves(reports: list[dict[str, Any]]) -> Curves:
    def read(report: dict[str, Any]) -> Curve:
        budgets, values = ([p[key] for p in report["curve"]] for key in ("budget", "value"))
        area = report["area"]["value"]
        return Curve(report["name"], report["metric"], budgets, values, area, report)

    return Curves({report["name"]: read(report) for report in reports})
