"""What sweeps and searches share: their files, setups and checkpoints."""
