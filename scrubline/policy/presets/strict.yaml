dates: remove
default_action: placeholder
text: {models: [builtin, "spacy:auto"], unsupported: withhold}
