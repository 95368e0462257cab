"""`strip`: cutting repeated passages out of a corpus."""
