"""The steps of the Learn page, one a module, each with NAME, TITLE and `show(graph, params)`.

`show` returns the line for the foot of the page, which says where the figures come from.
A step that draws some of the settings' sliders itself lists them in SLIDERS.
"""
