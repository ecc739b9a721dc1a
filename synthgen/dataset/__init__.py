"""The dataset store, and one module per outside format."""
