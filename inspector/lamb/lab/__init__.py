"""A lab's own classifier, from its own labelled measurements."""
