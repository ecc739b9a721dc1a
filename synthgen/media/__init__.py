"""Users' photos and videos, and their metadata."""
