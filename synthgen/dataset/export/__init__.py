"""Writing labelled frames for other tools: one stream of frames in, one module per format out."""
