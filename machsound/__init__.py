"""Helpers for a course on hearing faults in machine tools.

Names load on first use, so that `import machsound` does not wait for torch or matplotlib.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
