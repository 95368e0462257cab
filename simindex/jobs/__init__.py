"""The steps of each command, put in order, and the executors that run them."""
