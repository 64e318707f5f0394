"""Which bot a name stands for."""
