# Direct identifiers and secrets become realistic surrogates.
dates: shift
default_action: surrogate
dicom:
  retain_patient_characteristics: true
  clean_descriptors: true
  clean_structured_content: true
