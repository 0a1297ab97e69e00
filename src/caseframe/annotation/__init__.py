"""The one reading of a text that every model uses: its mentions, events, arguments and pairs of entities."""
