extends: standard
inputs:
  - match: "reports/*.txt"
    name: reports
    path: "reports/{accession}.txt"
    fields: {keys: {accession: {as: AccessionNumber}}}
  - match: "dicom/**"
    name: scans
    where: {Modality: [CT, MR]}
tables:
  - match: labels.csv
    name: labels
    subject: patient_id
    columns:
      accession: {as: AccessionNumber}
      instance_uid: {as: SOPInstanceUID}
      finding: {role: keep}
