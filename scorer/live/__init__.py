"""Following play from frames alone: what moved, what lies there now, and what that means for the game."""
