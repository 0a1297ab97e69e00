"""Who does what to whom more in one corpus, or one part of it, than in another."""
