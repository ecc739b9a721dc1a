"""What the training loop is fed: augmented views, and a frozen backbone's features of them."""
