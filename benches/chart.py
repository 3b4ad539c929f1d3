"""A bar chart of seconds, as SVG."""

from pathlib import Path

COLOURS = ["#8b949e", "#79b8ff", "#0b62c4"]
LEFT, LONGEST, ROW = 130, 440, 18


def draw(file: Path, series: list[str], groups: dict[str, list[float]]) -> None:
    def bar(x: float, y: int, width: float, colour: str, label: str) -> str:
        box = f'<rect x="{x}" y="{y}" width="{width:.1f}" height="{ROW - 3}" fill="{colour}"/>'
        return f'{box}<text x="{x + width + 6:.1f}" y="{y + 12}">{label}</text>'

    scale = LONGEST / max(max(times) for times in groups.values())
    parts = [bar(LEFT + 165 * n, 10, 15, COLOURS[n], name) for n, name in enumerate(series)]
    y = 10 + 2 * ROW
    for name, times in groups.items():
        parts.append(f'<text x="10" y="{y + ROW + 12}">{name}</text>')
        parts += [bar(LEFT, y + ROW * n, t * scale, COLOURS[n], f"{t:.2f} s") for n, t in enumerate(times)]
        y += ROW * (len(times) + 1)
    head = f'<svg xmlns="http://www.w3.org/2000/svg" width="640" height="{y}" font-family="sans-serif" font-size="12">'
    file.write_text("\n".join([head, '<rect width="100%" height="100%" fill="white"/>', *parts, "</svg>\n"]))
