"""Intervention curves as an SVG picture."""

import math

# Distinct with any colour vision.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#000000", "#d55e00")
LEFT, RIGHT, TOP, BOTTOM = 60, 500, 20, 290
ERROR_STEP = 0.05


def plot(curves: dict[str, list[float]], axis: str = "Questions answered, in random order") -> str:
    """Each curve is the task error after 0, 1, 2... questions."""
    questions = max(map(len, curves.values())) - 1
    steps = max(math.ceil(max(map(max, curves.values())) / ERROR_STEP), 1)

    def x(count: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * count / questions, 1)

    def y(error: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * error / (steps * ERROR_STEP), 1)

    parts = ['<rect width="640" height="340" fill="white"/>']
    for error in (step * ERROR_STEP for step in range(steps + 1)):
        parts.append(f'<path d="M{LEFT} {y(error)}H{RIGHT}" stroke="#ddd"/>')
        parts.append(_text(LEFT - 20, y(error) + 4, f"{error:.2f}"))
    parts += [_text(x(count), BOTTOM + 18, str(count)) for count in range(0, questions + 1, 2)]
    parts.append(_text(x(questions / 2), BOTTOM + 40, axis))
    parts.append(_text(-(TOP + BOTTOM) / 2, 16, "Task error", 'transform="rotate(-90)"'))
    for row, ((name, curve), colour) in enumerate(zip(curves.items(), COLOURS, strict=False)):
        points = " ".join(f"{x(count)},{y(error)}" for count, error in enumerate(curve))
        parts.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>'
        )
        parts.append(_text(RIGHT + 70, TOP + 20 * (row + 1), name, f'fill="{colour}"'))
    style = 'font-family="sans-serif" font-size="13" text-anchor="middle"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 340" width="640" {style}>'
    return "\n".join([opening, *parts, "</svg>\n"])


def _text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x}" y="{y}" {attributes}>{words}</text>'
