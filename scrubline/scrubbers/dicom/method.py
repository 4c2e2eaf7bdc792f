"""What the file says of its own de-identification: (0012,0062) to (0012,0064), and (0028,0303)."""

from scrubline.formats.dicom.elements import Item, new_item, tag_of
from scrubline.scrubbers.dicom import tables
from scrubline.scrubbers.dicom.profile import Profile

_BASIC = ("113100", "Basic Application Confidentiality Profile")
_CLEAN_PIXELS = ("113101", "Clean Pixel Data Option")
_OPTIONS = {
    "clean_graphics": ("113103", "Clean Graphics Option"),
    "clean_structured_content": ("113104", "Clean Structured Content Option"),
    "clean_descriptors": ("113105", "Clean Descriptors Option"),
    "retain_longitudinal_full_dates": ("113106", "Retain Longitudinal Temporal Information Full Dates Option"),
    "retain_longitudinal_modified_dates": ("113107", "Retain Longitudinal Temporal Information Modified Dates Option"),
    "retain_patient_characteristics": ("113108", "Retain Patient Characteristics Option"),
    "retain_device_identity": ("113109", "Retain Device Identity Option"),
    "retain_uids": ("113110", "Retain UIDs Option"),
    "retain_safe_private": ("113111", "Retain Safe Private Option"),
    "retain_institution_identity": ("113112", "Retain Institution Identity Option"),
}
_DATES = {"keep": "UNMODIFIED", "shift": "MODIFIED", "year": "MODIFIED", "remove": "REMOVED"}
_IDENTITY = """PatientName PatientID PatientBirthDate OtherPatientIDs OtherPatientIDsSequence OtherPatientNames
    PatientBirthName PatientAddress PatientTelephoneNumbers AccessionNumber"""


def method_attributes(profile: Profile, earlier_dates: str, pixels_cleaned: bool, text_left_in_pixels: bool) -> Item:
    """`earlier_dates` is what the source said of its dates."""
    kept = profile.kept_against_profile()
    codes = [] if kept else [_BASIC]
    codes += [_CLEAN_PIXELS] * pixels_cleaned + [code for name, code in _OPTIONS.items() if name in profile.options]
    method = [f"scrubline, after PS3.15 {tables.EDITION} Annex E", f"dates: {profile.dates}"]
    if kept:
        method.append("overrides keep attributes that the Basic Profile removes")
    identified = text_left_in_pixels or not kept.isdisjoint(map(tag_of, _IDENTITY.split()))
    dates = _DATES[profile.dates]
    if earlier_dates == "REMOVED" or (earlier_dates == "MODIFIED" and dates == "UNMODIFIED"):
        dates = earlier_dates
    attributes = new_item(
        PatientIdentityRemoved="NO" if identified else "YES",
        DeidentificationMethod="\\".join(method),
        LongitudinalTemporalInformationModified=dates,
    )
    if codes:
        items = [new_item(CodeValue=code, CodingSchemeDesignator="DCM", CodeMeaning=meaning) for code, meaning in codes]
        attributes |= new_item(DeidentificationMethodCodeSequence=items)
    return attributes | (new_item(BurnedInAnnotation="NO") if pixels_cleaned else {})
