"""Reasoning with frames and preferences: what a text leaves out, and answers to questions."""
