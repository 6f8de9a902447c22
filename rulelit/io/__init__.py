"""Data sets, table files, and the stored and exported forms of a rule list."""
