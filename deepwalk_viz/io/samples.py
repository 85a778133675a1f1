"""Graphs to try: five that ship with the package, and public ones fetched on request."""

import csv
import os
from dataclasses import dataclass, replace
from pathlib import Path

from deepwalk_viz.errors import Hint, InputError
from deepwalk_viz.files import cache_folder, project_folder
from deepwalk_viz.graph import Graph
from deepwalk_viz.io.read import read_graph
from deepwalk_viz.params import one_of

DOWNLOAD_HOST = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Sample:
    name: str
    title: str
    description: str
    credit: str
    files: tuple[str, ...]  # the graph, then its labels if they come apart
    label_column: str | None = None  # where several columns could be the class
    node: str = "node"  # what one of them is

    @property
    def at_hand(self) -> bool:
        """False if loading it needs a download."""
        return all(map(_find, self.files))

    @property
    def download_bytes(self) -> int:
        return sum(int(_source(file)["bytes"]) for file in self.files if not _find(file))


# fmt: off
SAMPLES = {sample.name: sample for sample in (
    Sample("flights", "World flights",
           "3,257 airports joined by 18,930 routes, labelled by the region of their time zone.",
           "OpenFlights, under the Open Database License",
           ("flights-edges.csv", "flights-labels.csv"), "region", "airport"),
    Sample("karate", "Karate club",
           "34 members of a club that split in two, joined by friendship.",
           "Zachary 1977", ("karate-edges.csv", "karate-labels.csv"), node="member"),
    Sample("les_miserables", "Les Misérables",
           "77 characters, weighted by how often they appear together. No labels.",
           "Knuth 1993", ("les-miserables-edges.csv",), node="character"),
    Sample("digits", "Handwritten digits",
           "1,797 images of the ten digits, each joined to the 8 most like it.",
           "Alpaydin and Kaynak 1998", ("digits-edges.csv", "digits-labels.csv"), node="image"),
    Sample("power_law", "Power law (synthetic)",
           "5,000 generated nodes with a few hubs, in 8 communities that overlap.",
           "Synthetic", ("synthetic-power-law-edges.csv", "synthetic-power-law-labels.csv")),
    Sample("football", "College football",
           "115 teams joined by their games, labelled by conference.",
           "Girvan and Newman 2002", ("football/football.gml",), node="team"),
    Sample("polbooks", "Political books",
           "105 books that are bought together: liberal, neutral or conservative.",
           "V. Krebs; labels by M. Newman", ("polbooks/polbooks.gml",), node="book"),
    Sample("cora", "Cora citations",
           "2,708 papers on 7 topics in machine learning, joined by citation.",
           "McCallum et al. 2000; Sen et al. 2008",
           ("cora/cora.cites", "cora/group-edges.csv"), node="paper"),
    Sample("airports", "US airports",
           "1,190 airports labelled by how busy they are: a role, not a community.",
           "Ribeiro et al. 2017",
           ("airports/usa-airports.edgelist", "airports/labels-usa-airports.txt"), node="airport"),
    Sample("ppi", "Human proteins (PPI)",
           "3,890 interacting proteins, with several of 50 labels each.",
           "Grover and Leskovec 2016; BioGRID", ("ppi/Homo_sapiens.mat",), node="protein"),
    Sample("lastfm", "LastFM Asia",
           "7,624 listeners who follow each other, labelled by country.",
           "Rozemberczki and Sarkar 2020",
           ("lastfm_asia/edges.csv", "lastfm_asia/target.csv"), node="listener"),
    Sample("blogcatalog", "BlogCatalog",
           "10,312 bloggers and their 39 interests: the DeepWalk paper's Table 2.",
           "Tang and Liu 2009; Zafarani and Liu 2009",
           ("blogcatalog/blogcatalog.mat",), node="blogger"),
)}
# fmt: on


def load_sample(name: str, download: bool = False) -> Graph:
    """Load a sample graph, with its labels if it has any.

    Parameters
    ----------
    name : str
        "flights", "karate", "les_miserables", "digits" and "power_law" come with the package.
        "football", "polbooks", "cora", "airports", "ppi", "lastfm" and "blogcatalog" are looked
        for in the folder that DEEPWALK_VIZ_DATA names, and then in the user's cache folder.
    download : bool
        Fetch the files from GitHub if they are not on this computer.

    Returns
    -------
    Graph

    Examples
    --------
    >>> load_sample("karate")
    <Graph 'Karate club': 34 nodes, 78 edges>
    """
    one_of("The sample", name, SAMPLES)
    sample = SAMPLES[name]
    if not download and not sample.at_hand:
        folder = os.getenv("DEEPWALK_VIZ_DATA")
        raise InputError(
            f"{sample.title} is not on this computer. Put {' and '.join(sample.files)} in the "
            f"folder that DEEPWALK_VIZ_DATA names{f', which is {folder}' if folder else ''}. "
            "Or have it fetched.",
            Hint("download", (True,)),
        )
    paths = [_find(file) or _download(file) for file in sample.files]
    graph = read_graph(*paths, label_column=sample.label_column)
    return replace(graph, title=sample.title, report=replace(graph.report, sample=name))


def _find(file: str) -> Path | None:
    folders = [project_folder("sample_graphs"), os.getenv("DEEPWALK_VIZ_DATA"), cache_folder()]
    paths = (Path(folder, file).expanduser() for folder in folders if folder)
    return next((path for path in paths if path.is_file()), None)


def _source(file: str) -> dict[str, str]:
    lines = (project_folder("sample_graphs") / "downloads.tsv").read_text().splitlines()
    return next(row for row in csv.DictReader(lines, delimiter="\t") if row["file"] == file)


def _download(file: str) -> Path:
    import pooch

    source = _source(file)
    url = "/".join([DOWNLOAD_HOST, source["github_repository"], source["commit"], source["path"]])
    path = cache_folder() / file
    try:
        pooch.retrieve(url, source["sha256"], path.name, path.parent)
    except (OSError, ValueError) as error:
        raise InputError(
            f"Could not download {path.name}: {_cause(error, path.parent)}. "
            f"You can also save {url} as {file} in the folder that DEEPWALK_VIZ_DATA names."
        ) from error
    return path


def _cause(error: OSError | ValueError, folder: Path) -> str:
    import requests

    match error:
        case requests.HTTPError(response=answer) if answer is not None:
            return f"the server answered {answer.status_code} {answer.reason}"
        case requests.exceptions.SSLError():
            return "the secure connection failed. Check the proxy and this computer's certificates"
        case requests.Timeout():
            return "the server did not answer in time. Try again"
        case requests.RequestException():
            return "the connection failed. Check the internet connection and try again"
        case OSError():
            # pooch wraps the system's refusal in advice for its own users.
            reason = error.strerror or getattr(error.__cause__, "strerror", str(error))
            return f"the folder {folder} cannot be written ({reason})"
    return "it arrived with the wrong checksum and was discarded. Try again"
