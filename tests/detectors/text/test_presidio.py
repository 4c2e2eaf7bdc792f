import subprocess
import sys

import pytest
from text_cases import assert_case, pipeline_for

from scrubline.detectors.text.presidio import _files, recognizer, verdict

# An invented value for each of Presidio's recognisers of a country's numbers.
EXAMPLES = {
    "aba_routing": "the routing code we use is [[021000021]]",
    "au_abn": "[[51 824 753 556]]",
    "au_acn": "the ACN they gave is [[004 085 616]]",
    "au_medicare": "[[2123 45670 1]]",
    "au_tfn": "the TFN she gave is [[123456782]]",
    "es_nie": "[[X1234567L]]",
    "es_nif": "[[12345678Z]]",
    "fi_personal_identity_code": "[[010594Y9032]]",
    "in_aadhaar": "[[234123412346]]",
    "in_gstin": "[[29AFZPK7190K1Z5]]",
    "in_pan": "[[AFZPK7190K]]",
    "in_passport": "passport [[K44 17229]]",
    "in_vehicle_registration": "[[KA05MN4417]]",
    "in_voter": "voter [[TQW4471920]]",
    "it_driver_license": "patente [[AB4417229C]]",
    "it_fiscal_code": "[[RSSMRA85T10A562S]]",
    "it_identity_card": "carta d'identità [[CA44172AB]]",
    "it_passport": "passaporto [[YA4417229]]",
    "it_vat_code": "partita IVA [[00743110157]]",
    "kr_brn": "[[104-86-56659]]",
    "kr_driver_license": "[[11-22-441722-90]]",
    "kr_frn": "[[850101-5234567]]",
    "kr_passport": "여권 [[M441A7229]]",
    "kr_rrn": "[[850101-1234567]]",
    "medical_license": "the DEA registration is [[AB1234563]]",
    "ng_nin": "NIN [[44172290183]]",
    "ng_vehicle_registration": "[[KJA-417XD]]",
    "pl_pesel": "[[44051401359]]",
    "sg_fin": "[[G4417229K]]",
    "sg_uen": "the UEN they gave is [[53125226D]]",
    "th_tnin": "[[1-1014-00441-72-0]]",
    "uk_nhs": "[[943 476 5919]]",
    "uk_nino": "[[JK 44 17 22 B]]",
    "uk_passport": "passport [[AB4417229]]",
    "uk_postcode": "[[HG2 7LP]]",
    "uk_vehicle_registration": "[[LM19 XKD]]",
    "us_bank": "account [[44172290183]]",
    "us_driver_license": "driver license [[D4417229]]",
    "us_itin": "[[912-70-4417]]",
    "us_mbi": "[[1EG4TE5MK73]]",
    "us_npi": "the NPI she gave is [[1234567893]]",
    "us_passport": "passport [[441722901]]",
    "us_ssn": "[[412 55 6087]]",
}


def test_every_recogniser_of_a_country_has_an_example():
    stems = {stem for stem, path in _files().items() if "country_specific" in path.parts and stem != "__init__"}
    assert {stem.removesuffix("_recognizer") for stem in stems} == set(EXAMPLES)


@pytest.mark.parametrize("name", EXAMPLES)
def test_its_numbers_are_found(name):
    assert recognizer(name).patterns
    assert_case(pipeline_for("standard"), f"so {EXAMPLES[name]} then")


@pytest.mark.parametrize("text", ["234123412347", "12345678A", "51 824 753 557", "4539148803436468"])
def test_a_failed_checksum_leaves_a_bare_number_alone(text):
    assert_case(pipeline_for("standard"), f"so {text} then")


def test_a_value_that_a_validator_cannot_read_is_ruled_out():
    assert verdict("uk_nhs", "not digits") is False


def test_validators_run_without_importing_presidio_or_spacy():
    script = (
        "import sys; from scrubline.detectors.text.presidio import verdict;"
        "assert verdict('es_nif', '12345678Z'); assert not {'spacy', 'presidio_analyzer'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
