"""What the live view costs: against the library, and against the plain script that it replaces.

It needs Cora and BlogCatalog, in the folder that DEEPWALK_VIZ_DATA names.
"""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

import deepwalk_viz as dw
from benchmarks.server import running_app
from benchmarks.visitor import Visitor

PLAIN_SCRIPT = """
import random, sys
import networkx as nx, numpy as np, umap
from gensim.models import Word2Vec
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import train_test_split
from sklearn.multiclass import OneVsRestClassifier

graph = nx.read_edgelist(sys.argv[1])
label = dict(line.strip().split(",") for line in open(sys.argv[2]))
neighbours = {node: list(graph[node]) for node in graph}
walks = []
for _ in range(10):
    for node in random.sample(list(graph), len(graph)):
        walks.append([node])
        while len(walks[-1]) < 40:
            walks[-1].append(random.choice(neighbours[walks[-1][-1]]))
model = Word2Vec(walks, vector_size=128, window=10, sg=1, hs=1, negative=0, sample=0, min_count=0,
                 epochs=1, workers=int(sys.argv[3]))
x, y = model.wv[list(graph)], np.array([label[node] for node in graph])
x_train, x_test, y_train, y_test = train_test_split(x, y, train_size=0.1)
classifier = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
guess = classifier.fit(x_train, y_train).predict(x_test)
print(f1_score(y_test, guess, average="micro"), f1_score(y_test, guess, average="macro"))
umap.UMAP(compatibility_layout=False).fit_transform(x)
"""

OUR_SCRIPT = """
import sys
import deepwalk_viz as dw

embedding = dw.embed(dw.read_graph(sys.argv[1], labels=sys.argv[2]), walks_per_node=10)
print(dw.evaluate(embedding, fractions=[0.1], repeats=1, baselines=[]))
dw.project(embedding)
"""


def run(repeats: int = 3, watched: str = "blogcatalog") -> list[dict]:
    cora = Path(os.environ["DEEPWALK_VIZ_DATA"], "cora")
    arguments = [str(cora / "cora.cites"), str(cora / "group-edges.csv"), str(os.cpu_count())]

    def script(source: str) -> float:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-c", source, *arguments], check=True, capture_output=True)
        return time.perf_counter() - began

    # The first of each is left out, as it may compile.
    timings = [(script(PLAIN_SCRIPT), script(OUR_SCRIPT)) for _ in range(repeats + 1)][1:]
    plain, ours = map(median, zip(*timings, strict=True))

    with running_app() as server, Visitor(server) as visitor:

        def train(**changes: int) -> float:
            seconds = sum(visitor.slide(label, value) for label, value in changes.items())
            if any(b.label == "Train" and b.type == "primary" for b in visitor.all("button")):
                seconds += visitor.click("Train")  # a short run has started by itself
            seconds += visitor.watch_training()
            visitor.watch()
            return seconds

        visitor.open(sample="cora", g=10, w=9)
        train()
        slides = []
        for seed in range(1, repeats + 1):
            visitor.open(sample="cora", g=10, w=9, seed=seed)
            visitor.watch()
            slides.append(train(Window=10))

        graph, pairs = dw.load_sample(watched), []
        dw.embed(graph, walks_per_node=1)
        for seed in range(repeats):
            visitor.open(sample=watched, g=80, w=10, seed=seed)  # or the visit keeps its own
            in_app, began = train(), time.perf_counter()
            dw.embed(graph, seed=seed)
            pairs.append((in_app, time.perf_counter() - began))
        in_app, in_library = map(median, zip(*pairs, strict=True))

    rows = [
        (f"{graph.title} watched, to the last UMAP and F1", in_app, "dw.embed", in_library, 1.5),
        ("Cora, new process to vectors, F1 and UMAP", ours, "plain script", plain, 0.7),
        ("Cora, slider to new UMAP and F1", median(slides), "plain script", plain, 0.15),
    ]
    return [
        {"measure": measure, "seconds": round(seconds, 2), "peer": peer}
        | {"peer seconds": round(theirs, 2), "ratio": round(seconds / theirs, 2), "at most": most}
        for measure, seconds, peer, theirs, most in rows
    ]
