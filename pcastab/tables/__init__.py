"""From a table as people have it to a clean array of numbers."""
