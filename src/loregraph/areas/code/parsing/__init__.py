"""Source text in, definitions and facts out. None of the code is ever run."""
