"""Running many pieces of work, for rendering and predicting alike: workers, retries, shards and Ray."""
