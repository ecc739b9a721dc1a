"""The networks: a backbone, and a head for each task."""
