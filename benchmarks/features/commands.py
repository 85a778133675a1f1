"""The command line, against the script that a user would write in its place."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import deepwalk_viz as dw
from benchmarks.features.jobs import Cells, cell, write_as_sample
from benchmarks.scale import COMMAND

READ = """
import sys, networkx as nx, pandas as pd
edges = pd.read_csv(sys.argv[1], dtype=str)
graph = nx.from_pandas_edgelist(edges, *edges.columns)
labels = pd.read_csv(sys.argv[2], dtype=str).set_index("id").target
"""
TRAIN = """
import os, random
from gensim.models import Word2Vec
neighbours, walks = {node: list(graph[node]) for node in graph}, [[node] for node in graph]
for walk in walks:
    while len(walk) < 10:
        walk.append(random.choice(neighbours[walk[-1]]))
def train(window):
    return Word2Vec(walks, vector_size=64, window=window, sg=1, hs=1, negative=0, sample=0,
                    min_count=0, epochs=1, workers=os.cpu_count()).wv
"""
SAVE = "train(5).save_word2vec_format(sys.argv[1] + '.txt')"
SCORE = """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
for window in (2, 5):
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
    cross_val_score(model, train(window)[labels.index], labels, cv=ShuffleSplit(3, train_size=0.1))
"""


def commands(embedding: dw.Embedding, folder: Path) -> Cells:
    edges, labels = write_as_sample(embedding.graph, folder)
    run = partial(subprocess.run, check=True, capture_output=True)
    brief = ["-g", "1", "-t", "10", "-d", "64"]

    def ours(*words: object) -> None:
        run([COMMAND, *words, edges, "--labels", labels])

    def script(*parts: str) -> partial:
        return partial(run, [sys.executable, "-c", "".join(parts), edges, labels])

    def sweep() -> None:
        ours("sweep", *brief, "-w", "2,5", "--seeds", "1", "--resume", tempfile.mkdtemp(dir=folder))

    embed = partial(ours, "embed", *brief, "-w", "5", "-o")
    yield "inspect", cell(partial(ours, "inspect"), script(READ))
    yield "embed to .txt", cell(partial(embed, folder / "out.txt"), script(READ, TRAIN, SAVE))
    yield "embed to .csv, with predictions", cell(partial(embed, folder / "out.csv"))
    yield "sweep of two trials", cell(sweep, script(READ, TRAIN, SCORE))
