"""Reading games that were played elsewhere.

`json_games` and `move_tables` turn files into `facts`, `stepping` takes those through the rules, `faults`
words what it refuses, and `log` holds the result.
"""
