import io
import struct

import numpy as np
import pydicom
import pytest
from dicom_samples import code, image, read, saved, scrubbed, scrubber
from hypothesis import given
from hypothesis import strategies as st
from pydicom import uid

from scrubline import Withheld
from scrubline.formats.dicom.elements import decode, encode
from scrubline.formats.dicom.read import read_dicom
from scrubline.formats.dicom.write import write_dicom
from scrubline.policy.limits import Limits

SYNTAXES = [
    uid.ImplicitVRLittleEndian,
    uid.ExplicitVRLittleEndian,
    uid.ExplicitVRBigEndian,
    uid.DeflatedExplicitVRLittleEndian,
]


def nested(syntax=uid.ExplicitVRLittleEndian, undefined=False):
    region = code()
    region.AnatomicRegionModifierSequence = [code("Left", "7771000")]
    region.OperatorsName = "Brightwell^Osric"
    dataset = image(syntax=syntax, AnatomicRegionSequence=[region])
    dataset["AnatomicRegionSequence"].is_undefined_length = region.is_undefined_length_sequence_item = undefined
    return dataset


@pytest.mark.parametrize("undefined", [False, True])
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_what_is_read_is_written_back(syntax, undefined):
    data = saved(nested(syntax, undefined))
    file = read_dicom(io.BytesIO(data), Limits())
    write_dicom(file.dataset, file.syntax, file.source, out := io.BytesIO())
    assert file.fault is None
    assert read(out.getvalue()) == read(data)


@pytest.mark.parametrize("syntax", SYNTAXES)
def test_each_syntax_is_scrubbed_and_kept(syntax):
    after = scrubbed(nested(syntax))
    assert after.file_meta.TransferSyntaxUID == syntax
    assert "OperatorsName" not in after.AnatomicRegionSequence[0]
    assert after.PixelData == nested().PixelData


@pytest.mark.parametrize("syntax", SYNTAXES[:3])
def test_a_bare_data_set_gets_a_preamble_and_file_meta(syntax):
    data = saved(nested(syntax))
    after = read(scrubber().dicom(data[144 + int.from_bytes(data[140:144], "little") :]).content)
    assert after.file_meta.TransferSyntaxUID == syntax
    assert after.file_meta.MediaStorageSOPInstanceUID == after.SOPInstanceUID


@pytest.mark.parametrize("undefined", [False, True])
@pytest.mark.parametrize("syntax", SYNTAXES)
def test_a_cut_anywhere_is_noticed(syntax, undefined):
    data = saved(nested(syntax, undefined))
    passed = []
    for length in range(len(data) - 1):  # a deflated file may end in a byte of padding
        try:
            passed.append(scrubber().dicom(data[:length]))
        except Withheld as error:
            assert "cut off" in error.reason or "no SOP class" in error.reason
    assert len(passed) <= 4  # cuts between two elements, where a header without pixels could end
    assert all("without its pixel data" in result.notes[0] for result in passed)


@given(st.data())
def test_damage_is_withheld_or_gives_a_readable_file(data):
    damaged = bytearray(saved(nested(undefined=True)))
    damaged[data.draw(st.integers(132, len(damaged) - 1))] = data.draw(st.integers(0, 255))
    try:
        content = scrubber(burned_in="never").dicom(bytes(damaged)).content
    except Withheld as error:
        assert "Verhulst" not in error.reason
    else:
        assert read_dicom(io.BytesIO(content), Limits()).fault is None


@pytest.mark.parametrize("order", ["<", ">"])
@pytest.mark.parametrize("undefined", [False, True])
def test_sequences_encoded_as_un_are_opened(order, undefined):
    dataset = image(syntax=uid.ExplicitVRLittleEndian if order == "<" else uid.ExplicitVRBigEndian)
    dataset.add_new("AnatomicRegionSequence", "OB", b"STANDIN!")
    body = struct.pack("<HHI6s", 0x8, 0x1070, 6, b"Osric ") + struct.pack("<HHIH", 0x28, 0x10, 2, 7)
    body = struct.pack("<HHI", 0xFFFE, 0xE000, len(body)) + body + b"\xfe\xff\xdd\xe0\0\0\0\0" * undefined
    stated = b"UN\0\0" + struct.pack(order + "I", 0xFFFFFFFF if undefined else len(body)) + body
    data = saved(dataset).replace(b"OB\0\0" + struct.pack(order + "I", 8) + b"STANDIN!", stated)
    content = scrubber().dicom(data).content
    assert b"Osric" not in content
    assert read(content).AnatomicRegionSequence[0].Rows == 7


@pytest.mark.parametrize("tail", [bytes(64), b"Marit Verhulst was here"])
def test_bytes_after_the_data_set_are_left_out(tail):
    data = saved(image())
    assert scrubber().dicom(data + tail).content == scrubber().dicom(data).content


def test_deep_nesting_is_refused():
    opening = struct.pack("<HH2s2xIHHI", 0x8, 0x2218, b"SQ", 0xFFFFFFFF, 0xFFFE, 0xE000, 0xFFFFFFFF)
    data = saved(image())
    at = data.index(b"\x10\0\x10\0PN")
    with pytest.raises(Withheld, match="nested too deeply"):
        scrubber().dicom(data[:at] + opening * 5000 + data[at:])


def test_other_files_are_named_as_such():
    with pytest.raises(Withheld, match="not a DICOM file"):
        scrubber().dicom(b"Dear colleague, " * 30)


@pytest.mark.parametrize(
    ("terms", "text"),
    [(["", "ISO 2022 IR 87"], "CT 胸部"), (["", "ISO 2022 IR 149"], "흉부^CT"), (["ISO_IR 144"], "Грудь\\КТ")],
)
def test_text_survives_its_character_set(terms, text):
    encodings = tuple(pydicom.charset.convert_encodings(terms))
    assert decode(encode("LO", text, encodings), encodings) == text


def test_letters_outside_the_character_set_lose_their_accents():
    assert encode("LO", "José") == b"Jose"


def test_planar_and_subsampled_colour_is_unchanged():
    colour = np.random.default_rng(0).integers(0, 255, (6, 6, 3), np.uint8)
    planar, halved = image(colour, photometric="RGB", PlanarConfiguration=1), image(colour, photometric="YBR_FULL_422")
    halved.PixelData = halved.PixelData[:72]
    for dataset in (planar, halved):
        assert scrubbed(dataset).PixelData == dataset.PixelData


@pytest.mark.parametrize("syntax", SYNTAXES[:3])
def test_runs_of_private_elements_are_passed_over_and_a_cut_in_them_is_noticed(syntax):
    dataset = image(syntax=syntax)
    block = dataset.private_block(0x29, "ACME", create=True)
    for number in range(200):
        block.add_new(number, *[("LO", "x" * 60), ("OB", bytes(90)), ("SQ", [code()])][number % 50 // 24])
    data = saved(dataset)
    assert scrubber().dicom(data).content == scrubber().dicom(saved(image(syntax=syntax))).content
    with pytest.raises(Withheld, match="cut off"):
        scrubber().dicom(data[: data.rindex(b"x" * 60) + 5])
