"""Frames: the kinds of event that verbs' senses fall into, each with its roles."""
