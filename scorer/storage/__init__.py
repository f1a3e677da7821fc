"""The record of games: the event log, kept pictures, export and import."""
