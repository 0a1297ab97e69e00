"""Learn who does what to whom from unlabelled text."""

import lazy_loader

# The names in `__init__.pyi` are imported on first use, so that `--help` and a small query start quickly.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
