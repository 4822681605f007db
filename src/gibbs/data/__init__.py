"""Samples, surveys, their readers and their diversity indices."""
