"""What learning gives: runs, traces, predictions, tables, pictures, reports, saved files."""
