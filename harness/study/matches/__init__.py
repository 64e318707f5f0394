"""One table at a time: played, solved, recorded, or checked against the contract."""
