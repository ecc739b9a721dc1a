"""Red boxes on rough ground under a moving camera, with exact labels."""

import cv2
import numpy as np

SIZE = (200, 150)


def ground(seed=0, side=900):
    noise = cv2.GaussianBlur(np.random.default_rng(seed).random((side, side)), (0, 0), 1.5)
    return cv2.normalize(noise, None, 0, 180, cv2.NORM_MINMAX).astype(np.uint8)


def filmed(corners, animals_at, size=SIZE):
    """For each corner of the view, a picture and its map of ids. `animals_at(frame)` is {id: box on the ground}."""
    texture = ground()
    for frame, (left, top) in enumerate(corners):
        ids = np.zeros(texture.shape, np.uint16)
        for track_id, (x, y, width, height) in animals_at(frame).items():
            ids[y : y + height, x : x + width] = track_id
        window = np.s_[top : top + size[1], left : left + size[0]]
        picture = np.dstack([texture[window]] * 3)
        picture[ids[window] > 0] = 255, 0, 0
        yield picture, ids[window]


def red_boxes(picture):
    """What a perfect detector would find."""
    red = (picture[..., 0].astype(int) - picture[..., 1] > 128).astype(np.uint8)
    return [box[:4] for box in cv2.connectedComponentsWithStats(red)[2][1:].tolist() if box[4] > 20]
