"""Semantic roles: who is the agent, the patient, the time or the place."""
