"""Documents to tokens, and tokens to shingles."""
