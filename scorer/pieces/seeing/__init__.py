"""Telling piece from bare from unseen, at every place on the board."""
