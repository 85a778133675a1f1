"""The command line, against the script that a user would write in its place."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import deepwalk_viz as dw
from benchmarks.features.jobs import LARGE, Cells, cell, write_as_sample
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
LOAD = """
import sys, numpy as np, pandas as pd
vectors, out = np.load(sys.argv[1] + "/run.npz")["vectors"], sys.argv[1] + "/peer.csv"
"""
NEAREST = """
from sklearn.neighbors import NearestNeighbors
search = NearestNeighbors(metric="cosine").fit(vectors)
distances, others = search.kneighbors(vectors[:{}], 11)
pd.DataFrame({{"other": others.ravel(), "cosine": 1 - distances.ravel()}}).to_csv(out)
"""
K_MEANS = """
from sklearn.cluster import KMeans
from sklearn.preprocessing import normalize
pd.Series(KMeans(8, n_init=5).fit_predict(normalize(vectors))).to_csv(out)
"""
CLASSIFY = """
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import ShuffleSplit, cross_val_predict, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
labels = np.load(sys.argv[1] + "/run.npz")["labels_indices"]
model = OneVsRestClassifier(LogisticRegression(solver="liblinear"))
"""
EVALUATE = "print(cross_val_score(model, vectors, labels, cv=ShuffleSplit(10, train_size=0.1)))"
PREDICT = "pd.Series(cross_val_predict(model, vectors, labels, cv=5)).to_csv(out)"
TO_TEXT = """
from gensim.models import KeyedVectors
keyed = KeyedVectors(vectors.shape[1])
keyed.add_vectors(list(map(str, range(len(vectors)))), vectors)
keyed.save_word2vec_format(out)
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


def from_a_saved_run(embedding: dw.Embedding, folder: Path) -> Cells:
    """The peers load the vectors alone, and call scikit-learn or gensim."""
    embedding.save(folder / "run.npz")
    first = embedding.graph.index[embedding.trained][0]
    (folder / "new.csv").write_text(f"from,to\nnewcomer,{first}\n")
    run = partial(subprocess.run, check=True, capture_output=True, cwd=folder)

    def timed(line: str, *script: str) -> str:
        peer = partial(run, [sys.executable, "-c", "".join([LOAD, *script]), folder])
        return cell(partial(run, [COMMAND, *line.split()]), peer if script else None)

    yield "export to .txt", timed("export run.npz -o out.txt", TO_TEXT)
    yield "update with one edge", timed("update run.npz new.csv -o next.npz")
    yield "evaluate", timed("evaluate run.npz --fractions 0.1", CLASSIFY, EVALUATE)
    yield "predict", timed("predict run.npz -o out.csv", CLASSIFY, PREDICT)
    yield "cluster", timed("cluster run.npz -n 8 -o out.csv", K_MEANS)
    yield "similar to one node", timed(f"similar run.npz --node {first}", NEAREST.format(1))
    every = [NEAREST.format(None)] if len(embedding.nodes) <= LARGE else []
    yield "similar to every node", timed("similar run.npz -o out.csv", *every)
    yield "suggest-links", timed("suggest-links run.npz -o out.csv")
