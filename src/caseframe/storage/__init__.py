"""Model folders and the corpus that they keep."""
