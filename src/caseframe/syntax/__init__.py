"""Dependency trees in one shape, whatever their scheme and language."""
