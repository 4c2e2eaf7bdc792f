"""Names, places and other values to draw from: Faker's, the public lists', and the training corpora's own."""

import pkgutil
import random
import re
from collections import defaultdict
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import faker.providers.person
from faker import Faker

from recipes.tagger.corpora import read_list
from recipes.tagger.labels import LOCATION, ORG, PERSON, Document

_LATIN = re.compile(r"[A-ZÀ-ÞĀ-ɏ][A-Za-zÀ-ɏḀ-ỿ'’ .-]+")
_DEVANAGARI = re.compile(r"[\u0900-\u0963]{2,}(?: [\u0900-\u0963]+)*")
_ADDRESS_LOCALES = (
    "en_US", "en_GB", "en_IN", "en_AU", "en_CA", "en_IE", "en_NZ", "de_DE", "de_AT", "fr_FR", "es_ES", "es_MX", "it_IT",
    "nl_NL", "pt_BR", "pt_PT", "pl_PL", "cs_CZ", "sv_SE", "no_NO", "da_DK", "fi_FI", "hu_HU", "hr_HR", "sl_SI", "ro_RO",
    "id_ID",
)  # fmt: skip
_PROSE_LOCALES = ("fr_FR", "de_DE", "es_ES", "it_IT", "nl_NL", "pl_PL", "cs_CZ", "da_DK", "la", "tl_PH", "vi_VN")
_FAKED = ("job", "email", "url", "user_name", "iban", "credit_card_number", "ipv4", "catch_phrase", "color_name")


@dataclass
class People:
    first: list[str]
    last: list[str]


class Pools:
    def __init__(self, data: Path, corpora: dict[str, list[Document]]) -> None:
        self.us_first = {r["name"]: int(r["female"]) + int(r["male"]) for r in read_list(data, "us_first_names")}
        self.us_last = {r["name"]: int(r["rank"]) for r in read_list(data, "us_surnames")}
        self.cultures = {**_faker_people(), "world": _world_people(data)}
        self.hindi = _merged([self.cultures.pop(locale) for locale in ("hi_IN", "mr_IN", "ne_NP")])
        self.listed = _merged([*self.cultures.values(), self.hindi])
        self.towns = _towns()
        self.faked = _faked()
        seen = _labelled_values(corpora)
        self.hindi = _merged([self.hindi, _split_names(seen["hiner", PERSON] + seen["multiconer_hi", PERSON])])
        self.hindi_places = [place for place in seen["hiner", LOCATION] if _DEVANAGARI.fullmatch(place)]
        self.organisations = seen["crossner", ORG] + seen["ewt", ORG] + seen["wikigold", ORG] + seen["btc", ORG]
        first, last = list(self.us_first), list(self.us_last)
        rare = [row["name"] for row in read_list(data, "public_figures")] + seen["crossner", PERSON]
        self._often = [
            People(first[:1500], last[:3000]),
            People(first[:6000], last[:20000]),
            People(first[:30000], last),
            _split_names(seen["inlegal", PERSON]),
            _split_names(rare),
        ]
        self._by_locale = [people for people in self.cultures.values() if min(map(len, vars(people).values())) > 30]
        self._by_locale += [self.cultures[locale] for locale in ("pl_PL", "tr_TR", "en_IN", "world")] * 2
        self._countries = list(self.towns.values())

    def culture(self, rng: random.Random) -> People:
        return rng.choice(self._often if rng.random() < 0.5 else self._by_locale)

    def town(self, rng: random.Random) -> str:
        return varied(rng, rng.choice(self._countries), 0.1)


def varied(rng: random.Random, names: list[str], invented: float = 0.12) -> str:
    """One of the names, or now and then the start of one with the end of another, which no list has."""
    name = rng.choice(names)
    if rng.random() >= invented:
        return name
    other = rng.choice(names).split()[-1]
    return name[: max(2, len(name) // 2)].rstrip() + other[len(other) // 2 :].lower()


def _merged(groups: list[People]) -> People:
    return People(sorted({n for g in groups for n in g.first}), sorted({n for g in groups for n in g.last}))


def _faker_people() -> dict[str, People]:
    cultures = {}
    for module in pkgutil.iter_modules(faker.providers.person.__path__):
        provider = import_module(f"faker.providers.person.{module.name}").Provider
        script = _DEVANAGARI if module.name in ("hi_IN", "mr_IN", "ne_NP") else _LATIN
        found: dict[str, set[str]] = {"first": set(), "last": set()}
        for attribute, names in vars(provider).items():
            kind = re.search(r"(first|last)_(?:romanized_)?names", attribute)
            if kind and isinstance(names, (tuple, list, dict)):
                found[kind[1]].update(name for name in names if script.fullmatch(name))
        cultures[module.name] = People(sorted(found["first"]), sorted(found["last"]))
    return cultures


def _world_people(data: Path) -> People:
    rows = [row for row in read_list(data, "world_common_names") if _LATIN.fullmatch(row["romanised"])]
    return People(*(sorted({r["romanised"] for r in rows if r["kind"] == kind}) for kind in ("forename", "surname")))


def _split_names(names: list[str]) -> People:
    full = [name.split() for name in names if " " in name]
    first, last = ({words[index] for words in full} for index in (0, -1))
    return People(*(sorted(word for word in part if _is_name_word(word)) for part in (first, last)))


def _is_name_word(word: str) -> bool:
    return len(word) > 2 and bool(_DEVANAGARI.fullmatch(word) or (word.isalpha() and word.istitle()))


def _labelled_values(corpora: dict[str, list[Document]]) -> dict[tuple[str, int], list[str]]:
    values = defaultdict(set)
    for name, documents in corpora.items():
        for text, label in (stretch for stretches in documents for stretch in stretches):
            values[name, label].add(text)
    return {key: sorted(found) for key, found in values.items()}


def _towns() -> dict[str, list[str]]:
    """The places that libphonenumber knows, by the first two digits of their dialling code."""
    from phonenumbers.geodata import GEOCODE_DATA

    towns = defaultdict(set)
    for prefix, names in GEOCODE_DATA.items():
        places = (place.strip() for place in re.split(r"[,/]", names.get("en", "")))
        towns[prefix[:2]].update(place for place in places if _LATIN.fullmatch(place) and len(place) > 2)
    return {prefix: sorted(places) for prefix, places in sorted(towns.items()) if len(places) >= 60}


def _faked() -> dict[str, list[str]]:
    Faker.seed(0)
    values = defaultdict(list)
    for locale in _ADDRESS_LOCALES:
        fake = Faker(locale)
        for kind in ("street_address", "city", "postcode", "company", "phone_number"):
            values[kind] += [getattr(fake, kind)() for _ in range(900 if locale == "en_US" else 150)]
    for locale in _PROSE_LOCALES:
        fake = Faker(locale)
        values["foreign"] += [" ".join(fake.words(1 + count % 5)) for count in range(500)]
    fake = Faker("en_US")
    for kind in (*_FAKED, "country", "state", "word"):
        values[kind] = [getattr(fake, kind)() for _ in range(1500)]
    return dict(values)
