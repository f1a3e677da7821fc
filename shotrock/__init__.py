"""A camera scorer for Coin Curling and Table Curling."""
