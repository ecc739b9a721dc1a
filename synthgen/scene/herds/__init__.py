"""Which animals a scene has, where they stand and how they move."""
