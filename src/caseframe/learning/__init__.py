"""What every model shares: vocabularies, word vectors and the training loop."""
