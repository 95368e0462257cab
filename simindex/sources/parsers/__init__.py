"""A document's bytes to the text that its reader sees. These run in processes that may crash, and import late."""
