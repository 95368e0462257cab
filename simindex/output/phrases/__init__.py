"""What simindex says to people, in English and Chinese. `{0:file}` is a count with its English noun."""
