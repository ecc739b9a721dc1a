"""From 2D tracks to 3D joints: the lifter, its training windows and their noise, and the way over the ground."""
