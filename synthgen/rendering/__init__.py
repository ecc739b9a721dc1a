"""One scene's way from its plan, through Blender, to labelled frames."""
