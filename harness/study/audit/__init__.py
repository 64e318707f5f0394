"""Playing bots against the field: their strength, their order and their habits."""
