"""Users' photos and videos: finding them, their pixels as upright 8-bit RGB, and what the camera recorded."""
