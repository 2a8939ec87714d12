"""A MaxEnt grammar of word shapes (Hayes & Wilson 2008), with its constraints and tiers."""
