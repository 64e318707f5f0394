"""Playing by hand: the bid grid, provably fair dice and game records."""
