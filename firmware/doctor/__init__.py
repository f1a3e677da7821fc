"""The checks behind `shotrock doctor`."""
