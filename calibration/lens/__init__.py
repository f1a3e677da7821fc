"""Calibrating a lens, and using it with other pictures."""
