"""Several views of one position as one measurement."""
