"""Selectional preferences: scoring networks and their baselines."""
