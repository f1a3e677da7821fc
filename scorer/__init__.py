"""What lies on the board and what it is worth."""
