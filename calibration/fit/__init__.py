"""Fitting the camera to ring and line edges in the full picture."""
