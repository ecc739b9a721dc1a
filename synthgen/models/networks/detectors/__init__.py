"""The detectors, and their losses."""
