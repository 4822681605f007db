"""Where to sample next: strategies, their simulation, and advice for a real survey."""
