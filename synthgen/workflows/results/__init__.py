"""From input to a folder of results: detections are stored first, and all else is derived from them."""
