"""Intervention curves as a picture."""

from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator


def plot(
    curves: dict[str, list[float]], axis: str = "Questions answered, in random order"
) -> Figure:
    """Each curve is the task error after 0, 1, 2... questions."""
    with style.context("tableau-colorblind10"):
        figure = Figure((6.4, 3.4), layout="constrained")
        axes = figure.subplots()
        for name, curve in curves.items():
            axes.plot(curve, label=name)
    axes.set(xlabel=axis, ylabel="Task error", ylim=(0, None), xmargin=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.grid(axis="y", color="0.9")
    figure.legend(loc="outside right upper", frameon=False)
    return figure
