"""What is kept for a visitor: sharing their graph, withdrawing that, and deleting it all."""

from functools import partial

import streamlit as st

from deepwalk_viz.display import memory, plain
from deepwalk_viz.live.store import EXPIRY_DAYS
from deepwalk_viz.ui.visits import delete_my_data, workspace
from deepwalk_viz.ui.widgets import press


def share_menu() -> None:
    """Offered for the visitor's own graph. A sample needs only its address."""
    here = workspace()
    source = here.source
    if source.edges is None:
        return
    token = here.saved.link_to(source)
    files = " and ".join(file.name for file in source.files if file)
    with st.popover("Share", icon=":material/share:", key="share"), st.container(width=400):
        if token is None:
            st.markdown(
                plain(
                    f"Anyone who has the link will see all that is in {files}: every node, edge, "
                    "label and other column, with your settings and vectors. They can download it."
                )
            )
            share = press("share", partial(here.share, source), source)
            st.button("Make a link", type="primary", icon=":material/link:", **share)
        else:
            st.markdown(plain(f"Anyone who can reach this app sees all of {files} with this link."))
            _link(token, "share")


def _link(token: str, menu: str) -> None:
    root = (st.context.url or "").removesuffix("graph").rstrip("/")
    st.code(f"{root}/?share={token}", language=None, wrap_lines=True)
    st.button(
        "Withdraw the link",
        help="It stops working at once. Whoever has opened it already keeps their copy.",
        icon=":material/link_off:",
        **press(f"withdraw {token} in {menu}", partial(workspace().saved.withdraw, token)),
    )


def data_menu() -> None:
    here = workspace()
    saved, store = here.saved, here.saved.store
    menu = st.popover("My data", icon=":material/database:", key="my data", on_change="rerun")
    if not menu.open:
        return
    with menu, st.container(width=400):
        if store.on_disk:
            st.markdown(
                f"Your files, runs and results take {memory(store.size(saved.owner))} on the "
                "computer that runs this app. Only this browser can open them. They are deleted "
                f"{EXPIRY_DAYS} days after your last visit."
            )
        else:
            st.markdown("Nothing is stored on disk. Your work lasts until the app is closed.")
        for token, entry in saved.items("share").items():
            st.markdown(f"**Shared:** {plain(entry['title'])}")
            _link(token, "data")
        st.divider()
        st.caption("This removes all your graphs, runs, results and links. It cannot be undone.")
        delete = press("delete", partial(delete_my_data, saved), here.runs)
        st.button("Delete my data", icon=":material/delete:", **delete)
