"""A graph over time, and between places: for now, snapshots."""
