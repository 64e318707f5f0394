"""The layouts of stored files."""
