import numpy as np
import pytest
import zxingcpp
from drawn_images import code, page, portrait, share_covered
from PIL import Image, ImageFilter

from scrubline.detectors.image.codes import find_codes

KINDS = ["QRCode", "PDF417", "DataMatrix", "Aztec"]


def on_card(modules):
    height, width = modules.shape
    return np.pad(modules, 50, constant_values=255), (50, 50, width, height)


@pytest.mark.parametrize("kind", [*KINDS, "MicroQRCode"])
@pytest.mark.parametrize("inverted", [False, True])
def test_a_whole_code_is_covered(kind, inverted):
    card, box = on_card(code(kind, text="4410 7723") if kind == "MicroQRCode" else code(kind))
    (found,) = find_codes(255 - card if inverted else card)
    assert found.label == "BARCODE"
    assert share_covered(box, [found]) >= (0.8 if inverted and kind == "PDF417" else 1)  # less its start pattern
    assert found.box.w <= 1.3 * box[2]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("damage", ["centre", "corner"])
def test_a_code_that_does_not_decode_is_covered(kind, damage):
    modules = code(
        kind, module=4, text="Zebulon Quarrington, born 1971-03-04, of 18 Larch Way, Tidewell; no. 5521-9904-7712"
    )
    height, width = modules.shape
    if damage == "centre":
        part = modules[height // 4 : -height // 8, width // 4 : -width // 4]
        part[:] = part[::-1, ::-1].copy()
    else:
        modules[: height * 2 // 5, : width // 3] = 255
        modules[-height // 3 :, width // 3 : -width // 4] ^= 255
    card, box = on_card(modules)
    assert not zxingcpp.read_barcodes(card)
    assert share_covered(box, find_codes(card)) > 0.95


def test_a_slanted_pdf417_is_covered_though_zxing_reads_only_level_ones():
    card = np.asarray(Image.fromarray(on_card(code("PDF417"))[0]).rotate(35, Image.BICUBIC, True, fillcolor=255))
    (found,) = find_codes(card)
    rest = card.copy()
    rest[found.box.y : found.box.y + found.box.h, found.box.x : found.box.x + found.box.w] = 255
    assert (rest < 128).sum() < 0.02 * (card < 128).sum()


def test_several_codes_in_a_photo_are_each_covered():
    photo, boxes = portrait().resize((900, 900)), []
    for kind, place in (("QRCode", (20, 30)), ("Aztec", (600, 60)), ("PDF417", (100, 600))):
        card, (x, y, w, h) = on_card(code(kind))
        photo.paste(Image.fromarray(card), place)
        boxes.append((place[0] + x, place[1] + y, w, h))
    found = find_codes(np.asarray(photo.filter(ImageFilter.GaussianBlur(0.7))))
    assert len(found) == 3 and [share_covered(box, found) for box in boxes] == [1, 1, 1]


def test_print_chessboards_noise_and_photos_are_not_codes():
    chessboard = np.kron(np.indices((12, 12)).sum(axis=0) % 2 * 255, np.ones((9, 9))).astype(np.uint8)
    noise = np.random.default_rng(0).integers(0, 256, (120, 120), np.uint8)
    for pixels in (on_card(chessboard)[0], on_card(noise)[0], page(*["BOARDING 88230 MEMBER"] * 6), portrait()):
        assert find_codes(np.asarray(pixels)) == []
