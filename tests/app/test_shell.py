import sys
from concurrent.futures import ThreadPoolExecutor
from urllib.request import ProxyHandler, build_opener

import psutil
import pytest
from streamlit.testing.v1 import AppTest

from benchmarks.server import listening, running_app
from benchmarks.visitor import Visitor
from deepwalk_viz.live.store import Store
from deepwalk_viz.model import cost
from deepwalk_viz.params import params_for
from deepwalk_viz.ui import visits


def whole_app():
    from deepwalk_viz.ui import shell

    shell.main()


def opened(**query):
    app = AppTest.from_function(whole_app, default_timeout=120)
    app.query_params.update(query)
    return app.run()


def test_an_address_from_another_browser_says_why_its_graph_is_missing():
    stranger = opened(visit="elsewhere", d="2", g="1")
    assert stranger.session_state.workspace.graph.report.sample == "flights"
    assert "only in the browser that uploaded" in stranger.run().warning[0].value
    assert not stranger.slider[0].set_value(3).run().warning


def test_the_address_takes_every_setting_and_gives_back_those_that_matter():
    app = opened(sample="karate", preset="fast", d="2", p="0.25", q="x", smoothing="0")
    workspace = app.session_state.workspace
    asked = {"preset": "fast", "dimensions": 2, "p": 0.25, "smoothing": 0}
    assert workspace.params == params_for(workspace.graph, **asked)
    assert "q must be a number" in app.warning[0].value
    query = {key: "".join(value) for key, value in app.query_params.items()}
    assert query["p"] == "0.25" and not {"q", "preset", "smoothing"} & query.keys()
    assert opened(**query).session_state.workspace.params == workspace.params


def test_the_opening_graph_is_not_a_choice_even_in_a_copied_address():
    def chosen(app):
        copied = {key: "".join(value) for key, value in app.query_params.items()}
        return [one.session_state.workspace.graph_chosen for one in (app, opened(**copied))]

    assert chosen(opened(d="2", g="1")) == [False, False]
    assert chosen(opened(sample="flights", d="2", g="1")) == [True, True]


def test_a_folder_that_cannot_be_written_gives_a_notice_and_a_working_page(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    store = Store(tmp_path / "file" / "data")
    monkeypatch.setattr(visits, "store", lambda: store)
    app = opened(sample="karate", d="2")
    assert "Your work cannot be stored" in app.warning[0].value
    assert app.session_state.workspace.runs.training.wait(120) and not app.run().error


def test_visitors_with_the_same_settings_share_a_run_and_others_do_not():
    first, second, third = (
        opened(sample="karate", d="2", seed=seed).session_state.workspace.runs.training.task
        for seed in ("11", "11", "12")
    )
    assert first is second is not third


def test_a_run_that_cannot_fit_is_refused_beforehand(monkeypatch):
    memory = psutil.virtual_memory()._replace(available=1_000)
    monkeypatch.setattr(cost.psutil, "virtual_memory", lambda: memory)
    app = opened(sample="power_law")
    assert next(button for button in app.button if button.label == "Train").disabled
    assert any("Lower" in text.value for text in app.markdown)


def test_a_preset_sets_the_sliders_and_the_address_but_keeps_the_seed():
    app = opened(sample="karate", w="3", seed="5")
    app.button_group[0].set_value("paper").run()
    assert app.slider[0].value == 10
    assert [app.query_params[key] for key in ("w", "seed")] in (["10", "5"], [["10"], ["5"]])


@pytest.mark.parametrize("launcher", ["streamlit run", "serve"])
def test_both_launchers_listen_on_loopback_and_send_no_statistics(launcher, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    serve = [sys.executable, "-c", "from deepwalk_viz.ui.server import serve; serve(port={port})"]
    started = listening(serve, STREAMLIT_SERVER_HEADLESS="true")
    with started if launcher == "serve" else running_app() as server, Visitor(server) as visitor:
        visitor.open(sample="power_law", d=2, g=1)
        assert visitor.says("5,000 nodes")
        assert not visitor.config.gather_usage_stats
        listeners = [c for c in server.process.net_connections() if c.status == "LISTEN"]
        assert [listener.laddr.ip for listener in listeners] == ["127.0.0.1"]
        assert b"plotly" in build_opener(ProxyHandler({})).open(f"{server.url}/plotly.min.js").read(
            200
        )


def test_a_small_class_all_finish_under_the_workqueue_layer():
    with running_app(NUMBA_THREADING_LAYER="workqueue") as server:

        def train(seed):
            with Visitor(server) as visitor:
                visitor.open(sample="digits", g=2, seed=seed)
                visitor.watch_training()
                return float(visitor.all("metric")[0].body.rstrip("%"))

        with ThreadPoolExecutor(6) as pool:
            scores = list(pool.map(train, range(6)))
    assert min(scores) > 85
    assert len(set(scores)) > 1
