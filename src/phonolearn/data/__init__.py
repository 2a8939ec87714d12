"""What every other layer talks about: words, text, rankings, files, problems."""
