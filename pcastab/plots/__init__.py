"""Figures. They draw what the numerics computed, and compute no statistics."""
