"""The hierarchical Pitman-Yor model of several sites that share species."""
