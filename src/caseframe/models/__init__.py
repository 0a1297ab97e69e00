"""The four models. Each learns from the annotation, knows nothing of the others, and saves and loads itself."""
