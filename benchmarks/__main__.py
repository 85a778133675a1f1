"""Print each topic's table as Markdown: `python -m benchmarks [topic ...]`."""

import sys
from importlib import import_module

from benchmarks.tables import print_tables

TOPICS = [
    "training",
    "shapes",
    "presets",
    "dblp",
    "node2vec",
    "walk_cost",
    "quality",
    "scale",
    "updating",
    "reading",
    "markup",
    "scoring",
    "sweeping",
    "searching",
    "suggesting",
    "answering",
    "live",
    "sliders",
    "cold",
    "classroom",
    "features",
]

for topic in sys.argv[1:] or TOPICS:
    if topic not in TOPICS:
        sys.exit(f"Choose from: {', '.join(TOPICS)}")
    print(f"\n## {topic}")
    print_tables(import_module(f"benchmarks.{topic}").run())
