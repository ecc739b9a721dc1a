"""The kinds of camera, each of which turns its part of a config into views."""
