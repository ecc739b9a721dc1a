"""Masks, boxes, keypoints, viewpoints and the quality filter, from a plan and its rendered masks."""
