"""Where to sample next: advice from a survey's own table."""
