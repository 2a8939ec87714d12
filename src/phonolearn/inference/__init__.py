"""Who wins, for any theory: candidate sets, derivations, demotion, and draws in bulk."""
