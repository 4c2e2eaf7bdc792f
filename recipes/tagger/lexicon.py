"""The words that the tagger knows, with what the lists, the word vectors and the corpora say about each."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np

from recipes.tagger.corpora import LOCATION, ORG, PERSON, Document
from recipes.tagger.pools import Pools
from scrubline.models.tagger import words as tagger_words
from scrubline.models.tagger.alphabet import EDGE
from scrubline.models.tagger.words import ANY, COMMON, NEVER, PLAIN

COMPONENTS = 160
LIST_COLUMNS = slice(0, 8)  # the facts that come from lists which training also draws names from
UNRANKED = 1_000_000
_WORD = re.compile(r"(?:[^\W_]|[\u0900-\u0963])+")
_CALENDAR = """monday tuesday wednesday thursday friday saturday sunday january february march april may june july
    august september october november december""".split()
key_of = cache(tagger_words.key_of)


@dataclass
class Lexicon:
    """A row for each word, in the order of `keys`. The last row is the unknown word's."""

    keys: np.ndarray
    knowledge: np.ndarray
    facts: np.ndarray
    vectors: np.ndarray
    rare: np.ndarray  # words that might as well have been unknown
    ordinary: set[str]


def build_lexicon(
    pools: Pools, labelled: list[Document], pages: list[str], spellings: dict[str, int], vectors: np.ndarray
) -> Lexicon:
    web = Counter(word for page in pages for word in _WORD.findall(page))
    corpus = Counter((word, label) for doc in labelled for text, label in doc for word in _WORD.findall(text))
    seen = _totals(web.items()) + _totals((word, count) for (word, _), count in corpus.items())
    ranks = {word: rank for rank, word in enumerate(spellings) if word.isalpha()}
    first = {name: count for name, count in pools.us_first.items() if count >= 60}
    last = {name: rank for name, rank in pools.us_last.items() if rank <= 60_000}
    towns = [word for places in pools.towns.values() for place in places for word in _WORD.findall(place)]
    listed = [[word for name in names for word in _WORD.findall(name)] for names in vars(pools.listed).values()]
    known = {key_of(word) for word in (*ranks, *first, *last, *towns, *listed[0], *listed[1], EDGE)}
    keys = np.array([*sorted(known | {key for key, count in seen.items() if count > 1}), 0xFFFFFFFF], np.uint32)
    row_of = {key: row for row, key in enumerate(keys.tolist())}

    def column(values: Iterable[tuple[str, float]], combine: np.ufunc = np.add, empty: float = 0) -> np.ndarray:
        result = np.full(len(keys), empty, np.float64)
        rows, amounts = zip(*((row_of.get(key_of(word), -1), value) for word, value in values), strict=True)
        combine.at(result, np.array(rows), amounts)
        result[-1] = empty
        return result

    lower_rank, title_rank, upper_rank = (
        column(((word, rank) for word, rank in ranks.items() if test(word)), np.minimum, UNRANKED)
        for test in (str.islower, lambda word: not word.islower() and not word[1:].isupper(), str.isupper)
    )
    web_lower = column((word, count) for word, count in web.items() if word.islower())
    web_all = column(web.items())
    first_count, last_rank = column(first.items()), column(last.items(), np.minimum, UNRANKED)
    listed_first, listed_last, town = (column((word, 1) for word in group) > 0 for group in (*listed, towns))
    corpus_all = column((word, count) for (word, _), count in corpus.items())
    as_person = column((word, count) for (word, label), count in corpus.items() if label == PERSON)
    as_name = column((word, count) for (word, label), count in corpus.items() if label in (PERSON, LOCATION, ORG))
    capitalised = column((word, count) for (word, _), count in corpus.items() if word.istitle())
    capitalised_name = column((w, n) for (w, label), n in corpus.items() if w.istitle() and label & (LOCATION | ORG))
    devanagari = column((word, 1) for word, _ in corpus if "\u0900" <= word[0] <= "\u0963") > 0

    usually_lower = np.where(web_all >= 8, web_lower > 0.3 * web_all, lower_rank < np.minimum(title_rank, 200_000))
    hardly_a_person = (corpus_all >= 100) & (as_person <= 0.004 * corpus_all)
    name_like = (first_count >= 2000) | (last_rank <= 2500) | ((as_person >= 2) & (as_person > 0.05 * corpus_all))
    name_like |= (lower_rank > 20_000) & (listed_first | listed_last | (first_count > 0) | (last_rank < UNRANKED))
    plain = usually_lower & (hardly_a_person | ~name_like)
    plain |= devanagari & (corpus_all >= 20) & (as_name <= 0.02 * corpus_all) & (as_person <= 0.004 * corpus_all)
    never = plain & hardly_a_person & (capitalised >= 40) & (capitalised_name <= 0.1 * capitalised)
    never &= (first_count < 1000) & (last_rank > 10_000) & ~listed_first & ~listed_last
    common = ((lower_rank < 60_000) & (lower_rank < 1.5 * title_rank)) | (usually_lower & (web_lower >= 5))
    common |= (devanagari & (corpus_all >= 10) & (as_person < 0.3 * corpus_all)) | (
        column((w, 1) for w in _CALENDAR) > 0
    )
    letters = column((letter, 1) for letter in "abcdefghijklmnopqrstuvwxyz") > 0
    knowledge = (ANY + PLAIN * (plain | letters) + NEVER * (never & ~letters) + COMMON * common).astype(np.uint8)

    def scarcity(rank: np.ndarray) -> np.ndarray:
        return np.log(UNRANKED / (rank + 10)).clip(0) / 4

    facts = [
        np.log1p(first_count) / 6, first_count > 0, scarcity(last_rank), last_rank < UNRANKED, listed_first,
        listed_last, town, first_count > 5000,
        scarcity(lower_rank), scarcity(title_rank), scarcity(upper_rank),
        np.log((title_rank + 10) / (lower_rank + 10)).clip(-3, 3), np.log1p(web_lower) / 4,
        np.log1p(web_all - web_lower) / 4, (2 * web_lower - web_all) / (web_all + 2),
        devanagari * np.log1p(corpus_all) / 4,
    ]  # fmt: skip
    vector_rows = column(((word, spellings[word]) for word in ranks), np.minimum, UNRANKED).astype(int)
    return Lexicon(
        keys,
        knowledge,
        np.stack(facts, axis=1).astype(np.float32),
        _components(vectors, vector_rows),
        (np.minimum(lower_rank, title_rank) > 15_000) & (corpus_all + web_lower < 30) & (keys != key_of(EDGE)),
        {word for word in map(str.lower, web) if common[row_of.get(key_of(word), -1)]},
    )


def _totals(counts: Iterable[tuple[str, int]]) -> Counter[int]:
    totals: Counter[int] = Counter()
    for word, count in counts:
        totals[key_of(word)] += count
    return totals


def _components(vectors: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """The leading principal components of each word's vector; zeros for a word that has none."""
    has = rows < UNRANKED
    chosen = vectors[rows[has]]
    chosen /= np.linalg.norm(chosen, axis=1, keepdims=True) + 1e-6
    chosen -= chosen.mean(axis=0)
    axes = np.linalg.eigh(chosen.T @ chosen)[1][:, -COMPONENTS:]
    result = np.zeros((len(rows), COMPONENTS), np.float32)
    result[has] = chosen @ axes * 8
    return result
