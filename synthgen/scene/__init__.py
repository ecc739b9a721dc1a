"""From a config and a seed to a plan, and from a plan to the arrays that Blender draws."""
