import numpy as np
import pytest
from scipy.spatial.distance import pdist

from deepwalk_viz.views import theme

# Linear RGB as seen without one kind of cone (Machado, Oliveira and Fernandes 2009).
VISIONS = {
    "typical": np.eye(3),
    "protan": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deutan": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritan": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
# To Oklab (Ottosson 2020), where about 0.02 is just noticeable.
TO_CONES = [[0.4122, 0.5363, 0.0514], [0.2119, 0.6807, 0.1074], [0.0883, 0.2817, 0.6300]]
TO_LAB = [[0.2105, 0.7936, -0.0041], [1.9780, -2.4286, 0.4506], [0.0259, 0.7828, -0.8087]]


def least_difference(colors, vision):
    rgb = np.array([list(bytes.fromhex(color[1:])) for color in colors]) / 255
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    seen = np.clip(linear @ np.transpose(VISIONS[vision]), 0, 1)
    return pdist(np.cbrt(seen @ np.transpose(TO_CONES)) @ np.transpose(TO_LAB)).min()


@pytest.mark.parametrize("vision", VISIONS)
def test_any_two_of_sixty_classes_differ_in_shape_or_clearly_in_colour(vision):
    for symbol in {theme.class_symbol(index) for index in range(60)}:
        alike = [theme.class_color(i) for i in range(60) if theme.class_symbol(i) == symbol]
        assert least_difference(alike, vision) > 0.045


def test_that_check_fails_red_beside_green():
    assert least_difference(["#D62728", "#2CA02C"], "deutan") < 0.045


def test_figures_keep_their_colours_once_streamlit_is_imported():
    import streamlit  # noqa: F401

    assert theme.figure().layout.template.layout.colorway[0] == theme.class_color(0)
