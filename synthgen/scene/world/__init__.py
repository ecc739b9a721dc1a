"""The ground, what stands on it, and the sky."""

from pathlib import Path

BIOMES_DIR = Path(__file__).with_name("biomes")  # here, so that listing them imports no geometry
