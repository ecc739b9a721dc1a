"""Labelled images of rigged quadrupeds, and models trained on them that work on real photos."""

__version__ = "0.1.0"
