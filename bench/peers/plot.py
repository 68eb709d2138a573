"""The races as a picture: a row for each network, a column for each number of threads."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from bench.peers.race import HUNCH, Race

BLUE, GREY = "#0072b2", "#b4b4b4"


def draw(axes: Axes, race: Race, runtimes: list[str]) -> None:
    results = [race.results.get(name) for name in runtimes]
    colours = [BLUE if name == HUNCH else GREY for name in runtimes]
    bars = axes.barh(runtimes, [result.ms if result else 0 for result in results], color=colours)
    figures = [f"{result.ms:.1f} ms" if result else "could not run" for result in results]
    axes.bar_label(bars, figures, padding=4)
    axes.set_title(race.title, loc="left", fontsize="medium", fontweight="bold")
    axes.set(xticks=[], xmargin=0.25, frame_on=False)
    axes.yaxis.set_inverted(True)
    axes.tick_params(length=0)


def plot(races: list[Race], runtimes: list[str]) -> Figure:
    networks = list(dict.fromkeys(race.network for race in races))
    threads = list(dict.fromkeys(race.threads for race in races))
    figure = Figure((4.4 * len(threads), 1.7 * len(networks)), layout="constrained")
    panels = figure.subplots(len(networks), len(threads), sharex="row", squeeze=False)
    for race in races:
        draw(panels[networks.index(race.network), threads.index(race.threads)], race, runtimes)
    return figure
