"""Boards and calibration targets as true-scale PDFs."""
