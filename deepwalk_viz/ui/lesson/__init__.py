"""The steps of the Learn page, one a module, each with NAME, TITLE and `show(graph, params)`.

A step that draws some of the settings' sliders itself lists them in SLIDERS.
"""
