"""Finding the house and its lines in a reduced picture."""
