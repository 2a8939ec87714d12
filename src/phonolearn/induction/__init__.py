"""Learning from bare data: morphemes, constraints and phonotactics. All our own addition."""
