"""Rig files, bakes and poses, and the built-in bodies, coats and gaits."""
