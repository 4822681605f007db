"""One reader a layout: each turns a table or a file into counts."""
