"""Words that stand beside a name and are no part of it."""

TITLES = frozenset({
    "mr", "mrs", "ms", "mx", "miss", "mister", "messrs", "sir", "dame", "madam", "madame", "mme", "mlle", "herr",
    "frau", "sr", "sra", "srta", "shri", "shree", "sri", "smt", "shrimati", "kum", "thiru", "tmt",
    "dr", "drs", "doctor", "prof", "professor", "nurse", "rev", "reverend", "esq", "phd",
    "adv", "advocate", "hon", "ble", "honble", "honourable", "honorable", "justice",
    "capt", "captain", "lt", "lieutenant", "sgt", "sergeant", "col", "colonel", "cpl", "constable", "inspector",
    "officer", "detective", "president", "senator", "governor", "gov", "mayor", "minister",
    "aunt", "auntie", "aunty", "uncle", "grandma", "grandpa",
    "श्री", "श्रीमती", "श्रीमान", "सुश्री", "डॉ", "डा", "डॉक्टर", "प्रो", "प्रोफेसर", "जी",
})  # fmt: skip
