"""What more sampling will find, behind one interface for every model."""
