"""A camera fixed over a table: aiming it, correcting what it sees, and knowing the board again."""
