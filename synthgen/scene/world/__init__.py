"""The ground, what stands on it, and the sky."""
