"""Ranks the files that a request for work will need, by what earlier conversations edited and read."""
