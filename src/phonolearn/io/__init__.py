"""Reading and writing the files that phonologists have, with one module for each format."""
