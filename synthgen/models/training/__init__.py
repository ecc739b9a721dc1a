"""Training: one loop, its data, calibration and pseudo-labels."""
