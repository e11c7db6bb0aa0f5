"""Hooks for agent hosts, and their installation."""
