"""The Playground in a notebook cell. It needs the "notebook" extra."""
