"""Where app.py and pages/ are: in a folder of their own in a wheel, and at the top of a clone."""

from pathlib import Path

_PACKAGED = Path(__file__).with_name("site")
SITE = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2]
