"""Segments, forms, patterns, GEN and CON. Nothing here knows a grammar."""
