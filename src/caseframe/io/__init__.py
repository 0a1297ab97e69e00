"""Files in and out: text, CoNLL-U and tables, and the parser."""
