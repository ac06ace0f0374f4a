"""Draws ratios as an SVG bar chart."""

from html import escape

CAPTION = "Limpid's time over the best other MPI's"
LABELS = 420
UNIT = 360
LINE = 18


def draw(ratios: list[tuple[str, float]]) -> str:
    """Takes the title and ratio of each row."""
    width = LABELS + int(UNIT * max(1.05, *(ratio for _, ratio in ratios))) + 50
    height = LINE * (len(ratios) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}"'
        ' font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{LABELS}" y="14">{CAPTION}</text>',
        f'<path d="M{LABELS + UNIT} {LINE}V{height}" stroke="#ccc"/>',
    ]
    for line, (title, ratio) in enumerate(ratios, 1):
        top = line * LINE + 6
        colour = "#3b7dbd" if ratio <= 1 else "#d9822b"
        parts += [
            f'<text x="{LABELS - 6}" y="{top + 11}" text-anchor="end">{escape(title)}</text>',
            f'<rect x="{LABELS}" y="{top}" width="{UNIT * ratio:.0f}" height="13"'
            f' fill="{colour}"/>',
            f'<text x="{width - 6}" y="{top + 11}" text-anchor="end">{ratio:.2f}</text>',
        ]
    return "\n".join([*parts, "</svg>\n"])
