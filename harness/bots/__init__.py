"""The bot interface and the built-in bots."""
