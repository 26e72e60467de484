"""Can I trust my principal components?

Each public name is imported on first use, so that the command line starts at once.
"""

import lazy_loader

__version__ = "0.3.1"
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
