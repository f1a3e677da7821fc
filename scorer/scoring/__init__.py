"""From a position to a call that says how sure it is."""
