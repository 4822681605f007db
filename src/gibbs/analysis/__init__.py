"""The tables that answer a user's questions about one data set."""
