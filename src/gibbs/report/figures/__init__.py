"""One module a topic; each function turns tidy tables into a figure."""
