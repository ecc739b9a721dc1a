"""From detections in overlapping photos to animals on a map: positions, registration, merging and density."""
