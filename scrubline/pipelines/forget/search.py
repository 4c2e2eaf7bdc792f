"""From what is known of one person to their records, and to nobody else's."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from scrubline.errors import UsageError
from scrubline.pipelines.forget.hits import FOUND, LITERAL, PATH, Hit, find_hits
from scrubline.pipelines.forget.joins import sites_of, subject_named
from scrubline.pipelines.forget.shard_files import shards_of
from scrubline.pipelines.forget.terms import Term, exact_term, name_term, parts_of_name, term_of, value_term
from scrubline.pipelines.records.links import Links
from scrubline.provenance.erasures import ERASED, Erasures, subject_mark
from scrubline.provenance.output import LINKS
from scrubline.provenance.spelling import plain
from scrubline.provenance.trace import Release, Traced, is_in
from scrubline.subjects import Subject

Needs = frozenset[str]  # what the user must agree to before a match counts
CERTAIN: Needs = frozenset()
NAME, DOUBTFUL = "name", "doubtful"

_RECORD_ID = re.compile(r"[0-9a-f]{32}")
_PSEUDONYM = re.compile(r"[A-Z2-7]{16}")
SHORTEST_TELLING_NUMBER = 7  # a shorter one that no detector took for an identifier may be any count or price
_OWN_TERMS = {"PERSON": name_term, "ID": exact_term, "PHONE": value_term, "EMAIL": exact_term, "ADDRESS": exact_term}


@dataclass(frozen=True)
class Person:
    identifiers: Sequence[str] = ()  # anything: an ID, a contact, a name, a pseudonym or a record's id
    subjects: Sequence[str] = ()  # IDs as a subject field or a DICOM header has them
    site: str | None = None


class Clue(NamedTuple):
    term: Term
    needs: Needs = CERTAIN
    is_given: bool = True  # by the user; else a header or the roster says it of the subject
    is_id: bool = False  # so it means someone else in another subject's record
    is_partial: bool = False


class Match(NamedTuple):
    record: Traced
    why: str
    needs: Needs
    clue: Clue | None = None


@dataclass
class Found:
    matches: list[Match] = field(default_factory=list)  # a record may have several
    subjects: dict[bytes, Needs] = field(default_factory=dict)
    clues: list[Clue] = field(default_factory=list)

    def best(self, agreed: Needs = frozenset([NAME, DOUBTFUL])) -> list[Match]:
        """The surest match of each record that counts."""
        best: dict[str, Match] = {}
        for match in sorted(self.matches, key=lambda match: (DOUBTFUL in match.needs, len(match.needs))):
            if match.needs <= agreed:
                best.setdefault(match.record.id, match)
        return list(best.values())


class Search:
    def __init__(self, release: Release) -> None:
        self.release, self._keys = release, release.output.keys
        self.links = Links.from_dict(release.output.read_private(LINKS))
        self.shards = shards_of(release)

    def find(self, person: Person) -> Found:
        values = [value.strip() for value in (*person.identifiers, *person.subjects)]
        if not values or not all(map(plain, values)):
            raise UsageError("give an identifier or a --subject, with a letter or digit in it")
        by_id = self.release.with_ids(ids) if (ids := list(filter(_RECORD_ID.fullmatch, values))) else []
        found = Found([Match(record, "its id", CERTAIN) for record in by_id])
        rivals: set[bytes] = set()  # other subjects who have one of the values as their own
        for value in (value for value in values if value not in {record.id for record in by_id}):
            self._take(value, value in map(str.strip, person.subjects), person.site, found, rivals)
        given = list(found.clues)
        self._lead_by_own_values(given, found, rivals)
        found.clues += self._own_clues(found)
        hits = self._hits(found.clues)
        if not found.subjects:
            self._lead_by_hits(given, hits, found)
            found.clues += (more := self._own_clues(found))
            hits += self._hits(more)
        found.matches += self._of_subjects(found.subjects)
        for clue in found.clues:
            found.matches += _judged(clue, [hit for hit in hits if hit.spelling in clue.term.spellings], found, rivals)
        return found

    def _take(self, value: str, is_subject: bool, site: str | None, found: Found, rivals: set[bytes]) -> None:
        sites = sites_of(self.release.policy)
        if site is not None and site not in sites:
            raise UsageError(f"the policy has no such site; it has: {', '.join(filter(None, sites)) or 'none'}")
        marks = {each: subject_mark(self._keys, Subject(value, each)) for each in sites}
        present = self._present(marks.values())
        fitting = [each for each in sites if marks[each] in present and site in (None, each)]
        if len(fitting) > 1:
            raise UsageError(f"several sites have this ID: choose one with --site ({', '.join(map(repr, fitting))})")
        if fitting or is_subject:
            own = fitting or [each for each in sites if site in (None, each)]
            found.subjects |= {marks[each]: CERTAIN for each in own}
            others = {mark for each, mark in marks.items() if each not in own and mark in present}
            rivals |= others
            found.clues.append(Clue(exact_term(value), frozenset([DOUBTFUL] if others else ()), is_id=True))
            return
        term = exact_term(value) if _PSEUDONYM.fullmatch(value) else term_of(value)
        if not term.spellings:
            raise UsageError("an identifier is too short to search for; if it is a subject's ID, give it as --subject")
        found.clues.append(Clue(term, frozenset([NAME] if term.is_name else ())))
        if term.is_name:
            found.clues.append(Clue(parts_of_name(term), frozenset([NAME, DOUBTFUL]), is_partial=True))

    def _present(self, marks: Iterable[bytes]) -> set[bytes]:
        """Those subjects that this batch or an earlier one has, or had until they were erased."""
        marks = set(marks)
        present = marks & (self._own_values.keys() | Erasures.load(self.release.output).marks)
        for _, journal in self.release.journals(["subject"]):
            present.update(journal["subject"].filter(is_in(journal["subject"], marks)).unique().to_pylist())
        return present

    @cached_property
    def _own_values(self) -> dict[bytes, list[list[str]]]:
        """What the headers and the roster say of each subject."""
        return {subject_mark(self._keys, subject_named(name)): pairs for name, pairs in self.links.known.items()}

    def _owners(self, term: Term) -> set[bytes]:
        def is_it(label: str, value: str) -> bool:
            if label == "PERSON":
                return term.is_name and term.words[-1] in plain(value) and term.is_the_same_as(name_term(value))
            return label in _OWN_TERMS and plain(value) in term.spellings

        return {mark for mark, pairs in self._own_values.items() if any(is_it(*pair) for pair in pairs)}

    def _lead_by_own_values(self, clues: list[Clue], found: Found, rivals: set[bytes]) -> None:
        """A name or contact leads to the one subject whose own it is, unless something surer has led to another."""
        for clue in sorted((clue for clue in clues if not clue.is_partial), key=lambda clue: len(clue.needs)):
            owners = self._owners(clue.term)
            if len(owners) == 1 and not found.subjects:
                found.subjects[min(owners)] = clue.needs
            elif not owners.isdisjoint(found.subjects):
                rivals |= owners - found.subjects.keys()

    def _lead_by_hits(self, clues: list[Clue], hits: list[Hit], found: Found) -> None:
        """Any other value leads to a subject only if no second subject's record has it."""
        for clue in sorted((clue for clue in clues if not clue.is_partial), key=lambda clue: len(clue.needs)):
            own = [hit for hit in hits if hit.spelling in clue.term.spellings and hit.record.subject]
            subjects = {hit.record.subject for hit in own if hit.record.subject}
            if len(subjects) == 1 and not found.subjects and not self._owners(clue.term):
                found.subjects[min(subjects)] = clue.needs | min(map(_doubt_of, own), key=len)

    def _own_clues(self, found: Found) -> list[Clue]:
        """The subject's own name, IDs and contacts, less those that another subject has too."""
        clues = []
        for mark, needs in found.subjects.items():
            for label, value in self._own_values.get(mark, ()):
                term = _OWN_TERMS[label](value) if label in _OWN_TERMS else None
                if term and term.spellings and len(term.words) != 1 and self._owners(term) <= found.subjects.keys():
                    more = [NAME] if term.is_name else [DOUBTFUL] if label == "ADDRESS" else []
                    clues.append(Clue(term, needs.union(more), is_given=False))
        return clues

    def _hits(self, clues: list[Clue]) -> list[Hit]:
        return find_hits(self.release, self.shards, {spelling for clue in clues for spelling in clue.term.spellings})

    def _of_subjects(self, subjects: dict[bytes, Needs]) -> Iterator[Match]:
        patients: defaultdict[str, Needs] = defaultdict(frozenset)
        for record in self.release.records(lambda journal: is_in(journal["subject"], subjects)) if subjects else ():
            needs = subjects[record.subject or b""]
            yield Match(record, "the subject's own", needs)
            if record.dicom:
                patients[json.loads(record.dicom)["patient"]] = needs
        for record in self.release.records(_unattributed_scans) if patients else ():
            if (patient := json.loads(record.dicom or b"").get("patient")) in patients and record.reason != ERASED:
                yield Match(record, "the subject's own", patients[patient])


def _unattributed_scans(journal: pa.Table) -> Any:
    """A scan that was not written has no subject, but its header gave the patient's pseudonym."""
    return pc.and_(pc.is_valid(journal["dicom"]), pc.is_null(journal["subject"]))


def _doubt_of(hit: Hit) -> Needs:
    is_any_number = hit.spelling.isdigit() and (hit.how == PATH or len(hit.spelling) < SHORTEST_TELLING_NUMBER)
    return frozenset([DOUBTFUL] if hit.how != FOUND and is_any_number else ())


def _judged(clue: Clue, hits: list[Hit], found: Found, rivals: set[bytes]) -> Iterator[Match]:
    others = {hit.record.subject for hit in hits} - {None, *found.subjects}
    is_shared = bool(others) and not clue.term.is_name and not (clue.is_given and found.subjects)
    for hit in hits:
        needs, subject = clue.needs | _doubt_of(hit), hit.record.subject
        why = hit.how.replace("the value", "a part of the name" if clue.is_partial else _noun(clue))
        if subject is None:
            yield Match(hit.record, why, needs | {DOUBTFUL} if is_shared else needs, clue)
        elif subject in others and subject not in rivals and not clue.is_partial:
            if clue.is_given or hit.how == LITERAL:
                yield Match(hit.record, f"{why}, in a record of another subject", needs | {DOUBTFUL}, clue)


def _noun(clue: Clue) -> str:
    return "the name" if clue.term.is_name else "the value" if clue.is_given else "one of their IDs or contacts"
