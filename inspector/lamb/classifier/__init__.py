"""The shipped classifier: hole or crack, from the evidence of all paths."""
