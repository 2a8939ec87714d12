"""The published test systems and their replications."""
