"""Semantic role labelling: what the models of roles and of frames share."""
