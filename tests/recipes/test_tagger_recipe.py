import random
from collections import defaultdict
from types import SimpleNamespace

import pytest

from recipes.tagger.labels import LOCATION, NONE, PERSON, document, text_of
from recipes.tagger.repairs import doubt_relatives, restore_hindi


def test_titles_and_possessives_are_no_part_of_a_labelled_name():
    assert document("See Lt. Col. Obi's case.", [(4, 23, PERSON)]) == [
        ("See Lt. Col. ", NONE),
        ("Obi", PERSON),
        ("'s case.", NONE),
    ]


def test_damaged_hindi_is_restored_and_leaked_tags_are_dropped():
    damaged = [[("क्मार", PERSON), (" O यहा्", NONE)], [("राम B-PERSON", PERSON)]]
    assert restore_hindi(damaged, [[("कुमार", PERSON)]]) == [[("कुमार", PERSON), (", यहाँ", NONE)]]


def test_an_unlabelled_father_may_be_a_person():
    assert ("Hari Lal", NONE | PERSON) in doubt_relatives([(" s/o Hari Lal, aged 40", NONE)])


def test_every_template_fills_in():
    pytest.importorskip("faker")
    from recipes.tagger.generate import Generator
    from recipes.tagger.pools import _FAKED, People

    kinds = (*_FAKED, "street_address", "city", "postcode", "company", "phone_number", "foreign", "country", "state")
    people = People(["Ada"], ["Obi"])
    pools = SimpleNamespace(
        culture=lambda rng: people, town=lambda rng: "Leeds", hindi=people, hindi_places=["पटना"],
        organisations=["Acme"], faked={kind: ["x"] for kind in (*kinds, "word")},
    )  # fmt: skip
    generator = Generator(pools, random.Random(0))
    labels = defaultdict(set)
    for _ in range(4000):
        stretches = generator.document()
        assert not {"[", "]"} & set(text_of(stretches))
        for text, label in stretches:
            labels[text].add(label)
    assert (labels["Ada Obi"], labels["Leeds"]) == ({PERSON}, {LOCATION})
