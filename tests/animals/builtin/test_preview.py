import numpy as np

from synthgen.animals.builtin.preview import FRONT, SIDE, Specimen, draw


def test_the_nearer_surface_hides_the_other_and_an_animal_faces_right():
    """A red triangle ahead of a blue one, both leaning so that they show from the front and the side."""
    corners = np.array([[0, -1, 0], [0, 1, 0], [0.5, 0, 1]])
    coat = np.array([[[255, 0, 0, 255], [0, 0, 255, 255]]] * 2, np.uint8)
    uvs = np.array([np.zeros((3, 2)), np.full((3, 2), 1.001)])
    points_m = np.vstack([np.add(corners, [2, 0, 0]), corners])
    pair = Specimen(points_m, np.arange(6).reshape(2, 3), uvs, coat)

    def columns(angles_deg):
        red, _, blue = np.asarray(draw([pair], angles_deg, (80, 80)), int).transpose(2, 0, 1)
        return np.nonzero(red > blue + 40)[1], np.nonzero(blue > red + 40)[1]

    red, blue = columns(FRONT)
    assert len(red) > 1000
    assert len(blue) == 0
    red, blue = columns((SIDE[0] + 20, 0))
    assert red.min() > blue.max()
