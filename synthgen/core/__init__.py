"""Plain data and geometry shared with Blender's Python, so numpy (1.24 or 2) is the only dependency."""
