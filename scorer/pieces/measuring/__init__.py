"""Fitting solids to the outlines in the full picture."""
