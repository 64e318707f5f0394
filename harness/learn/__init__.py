"""Training networks: by self-play, against given bots, or to imitate. JAX is imported only by `descent`."""
