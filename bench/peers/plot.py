"""The races as an SVG picture: a row for each network, a column for each number of threads."""

from bench.peers.race import HUNCH, Race

LABELS, BARS, FIGURES = 110, 220, 70  # The widths in a panel.
LINE, TITLE, MARGIN = 18, 34, 12
BLUE, GREY = "#0072b2", "#b4b4b4"


def panel(race: Race, runtimes: list[str], longest_ms: float) -> list[str]:
    parts = [f'<text x="{LABELS}" y="{TITLE - 10}" font-weight="bold">{race.title}</text>']
    for line, name in enumerate(runtimes):
        y = TITLE + line * LINE
        result = race.results.get(name)
        width = round(BARS * result.ms / longest_ms, 1) if result else 0
        figure = f"{result.ms:.1f} ms" if result else "could not run"
        colour = BLUE if name == HUNCH else GREY
        parts += [
            f'<text x="{LABELS - 6}" y="{y + 11}" text-anchor="end">{name}</text>',
            f'<rect x="{LABELS}" y="{y}" width="{width}" height="{LINE - 4}" fill="{colour}"/>',
            f'<text x="{LABELS + width + 6:.1f}" y="{y + 11}">{figure}</text>',
        ]
    return parts


def plot(races: list[Race], runtimes: list[str]) -> str:
    networks = list(dict.fromkeys(race.network for race in races))
    threads = list(dict.fromkeys(race.threads for race in races))
    across, down = LABELS + BARS + FIGURES, TITLE + LINE * len(runtimes)
    width, height = across * len(threads), down * len(networks) + MARGIN
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" '
        'font-family="sans-serif" font-size="12">',
        "<title>The backbone's time in each runtime. Shorter is faster.</title>",
        f'<rect width="{width}" height="{height}" fill="white"/>',
    ]
    for race in races:
        row = [other for other in races if other.network == race.network]
        longest_ms = max(result.ms for other in row for result in other.results.values())
        x, y = across * threads.index(race.threads), down * networks.index(race.network)
        parts += [f'<g transform="translate({x} {y})">', *panel(race, runtimes, longest_ms), "</g>"]
    return "\n".join([*parts, "</svg>\n"])
