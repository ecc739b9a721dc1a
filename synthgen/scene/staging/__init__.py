"""Spells a plan out as the arrays that Blender draws."""
