"""Drawing a call on its picture."""
