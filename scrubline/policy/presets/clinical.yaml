extends: standard
dates: year
default_action: placeholder
text: {models: [builtin, "spacy:auto"], unsupported: withhold}
