"""DeepWalk (Perozzi, Al-Rfou and Skiena, KDD 2014): fast, repeatable and open to inspection.

>>> import deepwalk_viz as dw
>>> dw.embed(dw.load_sample("karate"), dimensions=16).vectors.shape
(34, 16)
"""

import lazy_loader

__version__ = "0.2.0"

# The public names are listed in __init__.pyi; each is imported when first used.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
