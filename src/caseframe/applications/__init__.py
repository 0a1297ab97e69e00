"""What is done with a text and the parts of a model."""
