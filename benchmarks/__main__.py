"""Print each topic's table as Markdown: `python -m benchmarks [topic ...]`."""

import sys
from importlib import import_module
from itertools import groupby

TOPICS = [
    "training",
    "quality",
    "scale",
    "updating",
    "reading",
    "scoring",
    "sweeping",
    "live",
    "classroom",
    "features",
]

for topic in sys.argv[1:] or TOPICS:
    if topic not in TOPICS:
        sys.exit(f"Choose from: {', '.join(TOPICS)}")
    print(f"\n## {topic}")
    for columns, rows in groupby(import_module(f"benchmarks.{topic}").run(), key=tuple):
        print("\n|", " | ".join(columns), "|\n" + "|---" * len(columns) + "|")
        for row in rows:
            cells = (
                f"{cell:.4g}" if isinstance(cell, float) else str(cell) for cell in row.values()
            )
            print("|", " | ".join(cells), "|", flush=True)
