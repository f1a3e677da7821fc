"""shotrock's inner packages have common names, so a user's own module can stand in their way."""

import sys
from importlib.util import find_spec
from pathlib import Path

INNER_PACKAGES = ("calibration", "firmware", "scorer", "web")


def refuse_shadows() -> None:
    """Raise an ImportError that names the file, where Python would give an obscure one later."""
    home = Path(__file__).resolve().parents[1]
    for name in INNER_PACKAGES:
        if name in sys.modules:
            found = getattr(sys.modules[name], "__file__", None)
        else:
            found = getattr(find_spec(name), "origin", None)
        if found and Path(found).resolve().parent != home / name:
            raise ImportError(
                f"shotrock needs its own package named {name!r}, but {found} shadows it; "
                "rename that, or run from another folder or environment."
            )
