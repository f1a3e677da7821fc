"""The rulebooks as data and pure functions. Nothing here sees a pixel."""
