"""The JSON tables."""
