"""What every compiled loop shares: the decorator, vector instructions and ragged arrays."""
