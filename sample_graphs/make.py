"""Make the sample files again: python sample_graphs/make.py [OPENFLIGHTS_DATA_FOLDER]"""

import string
import sys
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
from sklearn.datasets import load_digits
from sklearn.metrics import pairwise_distances

FOLDER = Path(__file__).parent


def write(name: str, rows: object, columns: list[str]) -> None:
    pd.DataFrame(rows, columns=columns).to_csv(FOLDER / name, index=False, lineterminator="\n")


def write_pairs(name: str, pairs: np.ndarray) -> None:
    pairs = np.unique(np.sort(pairs, axis=1), axis=0)
    write(name, pairs[pairs[:, 0] != pairs[:, 1]], ["source", "target"])


def karate() -> None:
    graph = nx.karate_club_graph()
    write_pairs("karate-edges.csv", np.array(graph.edges))  # unweighted, as in the DeepWalk paper
    write("karate-labels.csv", list(graph.nodes(data="club")), ["id", "club"])


def les_miserables() -> None:
    edges = list(nx.les_miserables_graph().edges(data="weight"))
    write("les-miserables-edges.csv", edges, ["source", "target", "weight"])


def digits(neighbours: int = 8) -> None:
    images, digit = load_digits(return_X_y=True)
    distances = pairwise_distances(images, metric="sqeuclidean")
    np.fill_diagonal(distances, np.inf)
    nearest = np.argsort(distances, axis=1, kind="stable")[:, :neighbours]
    image = np.repeat(np.arange(len(images)), neighbours)
    write_pairs("digits-edges.csv", np.column_stack([image, nearest.ravel()]))
    write("digits-labels.csv", list(enumerate(digit)), ["id", "digit"])


def power_law(nodes: int = 5_000, edges: int = 25_000, communities: int = 8) -> None:
    """A Chung-Lu graph inside each community, and a fifth of the edges laid across all of them."""
    rng = np.random.default_rng(0)
    appeal = np.minimum(rng.pareto(1.5, nodes) + 1, 150)
    shares = 1 / np.sqrt(np.arange(1, communities + 1))
    member = np.zeros((nodes, communities), bool)
    member[np.arange(nodes), rng.choice(communities, nodes, p=shares / shares.sum())] = True
    joiners = np.flatnonzero(rng.random(nodes) < 0.25)
    member[joiners, rng.integers(communities, size=len(joiners))] = True

    def draw(among: np.ndarray, size: object) -> np.ndarray:
        return rng.choice(among, size, p=appeal[among] / appeal[among].sum())

    pairs = [draw(np.arange(nodes), (edges // 5, 2))]
    for column in member.T:
        members = np.flatnonzero(column)
        count = int(0.8 * edges * len(members) / member.sum()) - len(members)
        pairs.append(np.column_stack([members, draw(members, len(members))]))  # nobody is alone
        pairs.append(draw(members, (count, 2)))
    write_pairs("synthetic-power-law-edges.csv", np.concatenate(pairs))
    rows = [(node, "ABCDEFGH"[community]) for node, community in np.argwhere(member)]
    write("synthetic-power-law-labels.csv", rows, ["id", "community"])


def flights(source: Path) -> None:
    """Airports with an IATA code, joined if any airline flies between them in either direction."""

    def read(name: str, columns: dict[int, str]) -> pd.DataFrame:
        # Only \N is missing: NAN is the code of Nadi.
        table = pd.read_csv(source / name, header=None, na_values=[r"\N"], keep_default_na=False)
        return table[list(columns)].rename(columns=columns)

    columns = {4: "id", 2: "city", 11: "zone", 3: "country", 6: "latitude", 7: "longitude"}
    airports = read("airports.dat", columns).sort_values("id")
    routes = read("routes.dat", {2: "source", 4: "target"})
    routes = routes[routes.isin(set(airports.id)).all(axis=1) & (routes.source != routes.target)]
    write_pairs("flights-edges.csv", routes.to_numpy(str))

    airports = airports[airports.id.isin(routes.stack())].round(3)
    city = airports.city.str.replace("\\", "").str.split(",").str[0].str.strip()
    city = city.mask(city.str.isupper(), city.map(string.capwords))
    airports["name"] = (city + " (" + airports.id + ")").mask(city == "", airports.id)
    airports["region"] = airports.zone.str.split("/").str[0]
    kept = ["id", "name", "region", "country", "latitude", "longitude"]
    write("flights-labels.csv", airports, kept)


if __name__ == "__main__":
    karate()
    les_miserables()
    digits()
    power_law()
    if len(sys.argv) > 1:
        flights(Path(sys.argv[1]))
