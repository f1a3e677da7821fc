"""Ruler measurements as people type them."""

import re

MM_PER_UNIT = {
    "": 1.0,
    "mm": 1.0,
    "cm": 10.0,
    "m": 1000.0,
    "in": 25.4,
    "inch": 25.4,
    "inches": 25.4,
    '"': 25.4,
}
MIN_MM, MAX_MM = 0.1, 20_000.0
_LENGTH = re.compile(r'(?P<number>\d+(?:[.,]\d*)?|[.,]\d+)\s*(?P<unit>[a-z"]*)')


def parse_mm(value: object) -> float:
    """Millimetres from a number, or from text such as "240", "30,6", "24 cm" or "9.5 in"."""
    if isinstance(value, str):
        found = _LENGTH.fullmatch(value.strip().lower())
        if found is None or found["unit"] not in MM_PER_UNIT:
            raise ValueError(f"must be a length such as 240, 24cm or 9.5in, not {value!r}")
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", found["number"]):
            whole, part = found["number"].split(",")
            raise ValueError(f"could be {whole}{part} or {whole}.{part}; write one of those")
        length_mm = float(found["number"].replace(",", ".")) * MM_PER_UNIT[found["unit"]]
    elif isinstance(value, bool) or not hasattr(value, "__float__"):
        raise ValueError(f"must be a number of millimetres, not {value!r}")
    else:
        length_mm = float(min(max(value, -1e99), 1e99) if isinstance(value, int) else value)
    if not MIN_MM <= length_mm <= MAX_MM:
        raise ValueError(f"must be between {MIN_MM:g} and {MAX_MM:g} mm, not {length_mm:g}")
    return length_mm
