import hashlib
import runpy
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import networkx as nx
import pytest

from deepwalk_viz.errors import InputError
from deepwalk_viz.files import project_folder
from deepwalk_viz.io import samples
from deepwalk_viz.io.samples import SAMPLES, load_sample

GML = b"graph [ node [ id 0 ] node [ id 1 ] edge [ source 0 target 1 ] ]"
PUBLIC = {
    "football": (115, 613, 12),
    "polbooks": (105, 441, 3),
    "cora": (2_708, 5_278, 7),
    "airports": (1_190, 13_599, 4),
    "ppi": (3_890, 37_845, 50),
    "lastfm": (7_624, 27_806, 18),
    "blogcatalog": (10_312, 333_983, 39),
}


@pytest.fixture
def host(tmp_path, monkeypatch):
    """A loopback server in GitHub's place, and a machine that has no data sets."""
    served = tmp_path / "owner" / "repository" / "commit" / "football.gml"
    served.parent.mkdir(parents=True)
    served.write_bytes(GML)
    source = {"github_repository": "owner/repository", "commit": "commit", "path": served.name}
    source["sha256"] = hashlib.sha256(GML).hexdigest()
    handler = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        monkeypatch.setattr(samples, "DOWNLOAD_HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(samples, "_source", lambda file: source)
        monkeypatch.setattr(samples, "cache_folder", lambda: tmp_path / "cache")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("DEEPWALK_VIZ_DATA", raising=False)
        server.file = served
        yield server
        server.shutdown()


def test_karate_is_zacharys_club_without_weights():
    graph, original = load_sample("karate"), nx.karate_club_graph()
    assert (graph.adjacency != nx.to_scipy_sparse_array(original, weight=None)).nnz == 0
    assert [graph.labels.of(row)[0] for row in original] == [c for _, c in original.nodes("club")]


def test_the_shipped_samples_need_no_download(host):
    sizes = {name: len(load_sample(name)) for name in SAMPLES if SAMPLES[name].at_hand}
    shipped = {"flights": 3_257, "karate": 34, "les_miserables": 77, "digits": 1_797}
    assert sizes == shipped | {"power_law": 5_000}
    assert load_sample("power_law").labels.multi_label


def test_flights_are_the_worlds_airports():
    graph = load_sample("flights")
    assert (graph.edge_count, graph.directed, graph.weighted) == (18_930, False, False)
    assert len(graph.labels.labelled) == 3_205
    heathrow, kennedy, nadi = map(graph.row, ["LHR", "JFK", "NAN"])
    assert graph.adjacency[heathrow, kennedy] and not graph.adjacency[heathrow, nadi]
    assert graph.names[heathrow] == "London (LHR)"
    regions = [graph.labels.of(row) for row in (heathrow, kennedy, nadi)]
    assert regions == [["Europe"], ["America"], ["Pacific"]]
    facts = graph.attributes.iloc[nadi]
    assert facts.country == "Fiji"
    assert (float(facts.latitude), float(facts.longitude)) == pytest.approx((-17.8, 177.4), abs=0.1)


def test_the_script_makes_the_shipped_files(tmp_path, monkeypatch):
    folder = project_folder("sample_graphs")
    (tmp_path / "make.py").write_bytes((folder / "make.py").read_bytes())
    (tmp_path / "airports.dat").write_text(
        '1,"","Nadi","Fiji","NAN","",-17.7554,177.443,0,0,"","Pacific/Fiji"\n'
        '2,"","DOHA","Qatar","DOH","",25.2731,51.6081,0,0,"",\\N\n'
        '3,"","Unserved","Fiji","UNS","",0,0,0,0,"","Pacific/Fiji"\n'
    )
    routes = [("NAN", "DOH"), ("DOH", "NAN"), ("UNS", "UNS"), ("NAN", "XXX")]
    (tmp_path / "routes.dat").write_text("".join(f"A,1,{a},1,{b}\n" for a, b in routes))
    monkeypatch.setattr("sys.argv", ["make.py", str(tmp_path)])
    runpy.run_path(str(tmp_path / "make.py"), run_name="__main__")
    for path in set(folder.glob("*.csv")) - set(folder.glob("flights-*")):
        assert (tmp_path / path.name).read_text() == path.read_text(), path.name
    assert (tmp_path / "flights-edges.csv").read_text() == "source,target\nDOH,NAN\n"
    assert (tmp_path / "flights-labels.csv").read_text().splitlines()[1:] == [
        "DOH,Doha (DOH),,Qatar,25.273,51.608",
        "NAN,Nadi (NAN),Pacific,Fiji,-17.755,177.443",
    ]


@pytest.mark.parametrize("name", PUBLIC)
def test_public_samples(name, datasets):
    graph = load_sample(name)
    assert (len(graph), graph.edge_count, len(graph.labels.classes)) == PUBLIC[name]
    for file in SAMPLES[name].files:
        checksum = hashlib.sha256((datasets / file).read_bytes()).hexdigest()
        assert samples._source(file)["sha256"] == checksum


def test_a_download_happens_when_asked_and_once(host):
    with pytest.raises(InputError, match="download=True"):
        load_sample("football")
    assert not SAMPLES["football"].at_hand
    assert load_sample("football", download=True).edge_count == 1
    host.file.unlink()
    assert load_sample("football").edge_count == 1


def test_a_changed_download_is_discarded(host):
    host.file.write_bytes(GML + b" ")
    with pytest.raises(InputError, match="wrong checksum"):
        load_sample("football", download=True)
    assert not SAMPLES["football"].at_hand


def test_a_missing_file_is_not_blamed_on_the_connection(host):
    host.file.unlink()
    with pytest.raises(InputError, match="the server answered 404") as caught:
        load_sample("football", download=True)
    assert "connection" not in str(caught.value)


def test_a_folder_that_cannot_be_written_is_named(host, tmp_path, monkeypatch):
    (tmp_path / "cache").write_text("A file is in the folder's way, even for root.")
    with pytest.raises(InputError, match=r"cache.football cannot be written") as caught:
        load_sample("football", download=True)
    assert "connection" not in str(caught.value)

    def refuse(*args, **options):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr("os.makedirs", refuse)
    with pytest.raises(InputError, match=r"cannot be written \(Permission denied\)"):
        load_sample("football", download=True)


def test_a_silent_server_is_given_up_on(host, monkeypatch):
    host.shutdown()  # its socket still takes connections
    monkeypatch.setattr("pooch.downloaders.DEFAULT_TIMEOUT", 0.05)
    with pytest.raises(InputError, match="did not answer in time"):
        load_sample("football", download=True)


def test_a_failed_secure_connection_is_named(host, monkeypatch):
    monkeypatch.setattr(samples, "DOWNLOAD_HOST", f"https://127.0.0.1:{host.server_port}")
    monkeypatch.setattr(host, "finish_request", lambda link, _: link.sendall(b"No TLS here\n" * 9))
    monkeypatch.setattr(host, "shutdown_request", lambda link: (link.recv(9999), link.close()))
    with pytest.raises(InputError, match="secure connection failed"):
        load_sample("football", download=True)


def test_offline(host):
    host.shutdown()
    host.server_close()
    with pytest.raises(InputError, match=r"internet connection.*DEEPWALK_VIZ_DATA"):
        load_sample("football", download=True)
