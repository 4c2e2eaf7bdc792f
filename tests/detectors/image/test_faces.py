import numpy as np
import pytest
from drawn_images import FACE, face_model_or_skip, page, portrait, scenery, share_covered
from PIL import Image

from scrubline.detectors.image.faces import find_faces


@pytest.fixture(scope="module")
def model():
    return face_model_or_skip()


@pytest.mark.parametrize("name", ["yunet", "yuface"])
def test_a_face_is_found_once_with_room_around_it(name):
    (face,) = find_faces(np.asarray(portrait()), face_model_or_skip(name), thorough=False)
    assert (face.label, share_covered(FACE, [face])) == ("FACE", 1)
    assert 1.3 * FACE[2] <= face.box.w <= 1.8 * FACE[2] and face.score > 0.85


@pytest.mark.parametrize("side", [32, 112, 1500])
def test_a_face_that_fills_the_frame_is_found(model, side):
    close_up = portrait().crop((170, 55, 280, 185)).resize((side, side * 13 // 11))
    inner = (side // 5, side // 5, side * 3 // 5, side * 4 // 5)
    assert share_covered(inner, find_faces(np.asarray(close_up), model, thorough=False)) == 1


def test_small_faces_are_found_all_over_a_large_photo(model):
    photo, places = (
        Image.new("RGB", (2400, 1100), "grey"),
        [(x, y) for x in range(20, 2300, 130) for y in (10, 500, 990)],
    )
    for place in places:
        photo.paste(portrait().crop((100, 0, 356, 256)).resize((64, 64)), place)
    faces = find_faces(np.asarray(photo), model, thorough=False)
    assert min(share_covered((x + 21, y + 18, 20, 24), faces) for x, y in places) == 1


@pytest.mark.parametrize("angle", [55, 90, 180, 270])
def test_thorough_finds_a_turned_face(model, angle):
    picture = portrait().crop((93, 0, 353, 242)).rotate(angle)
    assert share_covered((95, 86, 70, 70), find_faces(np.asarray(picture), model, thorough=True)) == 1


def test_min_score_takes_the_place_of_the_threshold(model):
    assert find_faces(np.asarray(portrait().convert("L")), model, thorough=False, min_score=0.6)
    assert not find_faces(np.asarray(portrait()), model, thorough=False, min_score=0.99)


@pytest.mark.parametrize(
    "picture", [scenery((360, 440)), page("Minutes of the meeting"), Image.new("L", (1, 1)), Image.new("L", (3000, 2))]
)
def test_no_face_where_there_is_none(model, picture):
    assert find_faces(np.asarray(picture), model, thorough=False) == []
