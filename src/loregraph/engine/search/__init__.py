"""Hybrid search: arms gather passages, signals describe them, and a recipe weighs the signals."""
