"""Trains the network that finds pieces and clutter, on generated scenes only."""
