"""The only importer of bpy and blenderproc, and the process that runs them."""
