"""From dependency trees to predicates with their arguments."""
