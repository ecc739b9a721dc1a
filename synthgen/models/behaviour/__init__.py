"""What a tracked animal is doing: the behaviour model, and its training windows."""
