"""Running many scenes: Blender workers, retries, shards and Ray."""
