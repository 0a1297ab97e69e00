"""The HTML report, and the page of a comparison."""
