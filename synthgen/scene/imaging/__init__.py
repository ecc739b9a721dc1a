"""From Blender's linear light to the files of a frame: lens, sensor and thermal camera."""
