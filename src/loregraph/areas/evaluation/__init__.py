"""Keeps real queries with their results, and asks them again to see what a change has done."""
