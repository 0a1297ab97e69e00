"""Who is who: the entity that each name, pronoun and description refers to."""
