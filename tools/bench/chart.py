"""Draws colorsched-bench's JSON lines as an SVG chart: chart.py < results.jsonl > chart.svg"""

import json
import math
import sys
from collections.abc import Iterable
from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 190, 50, 64, 22
TICKS = (0.5, 1, 2, 4, 8, 16)
WINS, LOSES, INK = "#1f6fb2", "#c8553d", "#222"
OURS, BASELINE = ("plan-step", "matrix"), "baseline-step"


def speedups(lines: Iterable[str]) -> tuple[str, dict[str, float]]:
    """The card, and each GPU case's time for a whole step by atomics over colorsched's."""
    records = [r for r in map(json.loads, lines) if not r["device"].startswith("CPU")]
    times = {(record["case"], record["variant"]): record["microseconds"] for record in records}
    ratios = {
        case: times[case, BASELINE] / time
        for (case, variant), time in times.items()
        if variant in OURS and (case, BASELINE) in times
    }
    if not ratios:
        sys.exit("chart.py: the input has no GPU case with a whole step of both kinds")
    return records[0]["device"], ratios


def x_of(ratio: float) -> float:
    return LEFT + (WIDTH - LEFT - RIGHT) * math.log(ratio / TICKS[0], TICKS[-1] / TICKS[0])


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.1f}" y="{y}" text-anchor="{anchor}" fill="{INK}">{escape(words)}</text>'


def chart(card: str, ratios: dict[str, float]) -> str:
    bottom = TOP + ROW * len(ratios)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {bottom + 12}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        text(WIDTH / 2, 24, f"Speed of a whole step over atomics, on {card}", "middle"),
    ]
    for tick in TICKS:
        stroke = INK if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x_of(tick):.1f} {TOP - 6}V{bottom}" stroke="{stroke}"/>')
        parts.append(text(x_of(tick), TOP - 12, f"{tick}x", "middle"))
    for row, (case, ratio) in enumerate(ratios.items()):
        y = TOP + ROW * row
        start, end = sorted((x_of(1), x_of(ratio)))
        fill = WINS if ratio >= 1 else LOSES
        parts.append(
            f'<rect x="{start:.1f}" y="{y + 3}" width="{end - start:.1f}" height="{ROW - 6}" '
            f'fill="{fill}"/>'
        )
        parts.append(text(LEFT - 12, y + 15, case, "end"))
        parts.append(text(end + 5, y + 15, f"{ratio:.2f}"))
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(chart(*speedups(sys.stdin)))
