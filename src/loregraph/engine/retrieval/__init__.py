"""Finds the passages that answer a question, and quotes them within a budget."""
