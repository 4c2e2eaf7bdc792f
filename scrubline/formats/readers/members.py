"""Reads an archive's members as sources, and joins each picture with its captions and labels."""

import posixpath
from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from scrubline.formats.records import Format, Origin, Picture, Record, Unreadable
from scrubline.formats.source import IN_MEMORY, Source, spool
from scrubline.formats.streams import reason_for

_SIDECARS = ("txt", "json", "cls")
_WAITING_KEYS = 10_000  # `tar` stores a folder in no order, so a picture waits this long for its caption


@dataclass(slots=True)
class Member:
    name: str
    content: Source | Unreadable
    path: str
    stored: float  # its share of the archive's bytes


def load_member(archive: Source, name: str, chunks: Iterable[bytes]) -> Member:
    """Copies it out, as its reader may have to seek, and as the archive moves on before it is read."""
    name = posixpath.normpath(name.replace("\\", "/")).lstrip("/")
    path = archive.claim(name)
    try:
        stream = spool(chunks)
    except Exception as error:
        return Member(name, Unreadable(reason_for(error, "damaged or cut-off archive member")), path, 0)
    return Member(name, archive.child(stream, path, stream.seek(0, 2)), path, 0)


def is_clutter(name: str) -> bool:
    """What macOS adds to every archive that it makes."""
    last = name.rpartition("/")[2]
    return last == ".DS_Store" or last.startswith("._")


def sample_key(name: str) -> str:
    """As WebDataset has it: the path up to the first dot of the file name."""
    folder, slash, last = name.rpartition("/")
    return folder + slash + last.partition(".")[0]


def read_members(archive: Source, members: Iterator[Member]) -> Iterator[Record]:
    waiting: OrderedDict[str, list[Member]] = OrderedDict()
    held, failure = 0, None
    while True:
        try:
            member = next(members)
        except StopIteration:
            break
        except Exception as error:  # held back until the members before it are handed on
            reason_for(error, "")
            failure = error
            break
        key = sample_key(member.name)
        waiting.setdefault(key, []).append(member)
        held += _weight(member)
        while len(waiting) > _WAITING_KEYS or (waiting and held > IN_MEMORY and _may_flush(waiting, key)):
            group = waiting.popitem(last=False)[1]
            held -= sum(map(_weight, group))
            yield from _read_group(archive, group)
    for group in waiting.values():
        yield from _read_group(archive, group)
    if failure:
        raise failure


def _weight(member: Member) -> int:
    return 1024 + (member.content.size if isinstance(member.content, Source) else 0)


def _may_flush(waiting: OrderedDict[str, list[Member]], newest: str) -> bool:
    """The newest sample may be incomplete, but `data.0.jsonl`, `data.1.jsonl` and so on are no sample."""
    return next(iter(waiting)) != newest or len(waiting[newest]) > 16 or not any(map(_may_pair, waiting[newest]))


def _may_pair(member: Member) -> bool:
    return _is_picture(member) or _suffix(member) in _SIDECARS


def _is_picture(member: Member) -> bool:
    return isinstance(member.content, Source) and member.content.format.kind == "image"


def _suffix(member: Member) -> str:
    return member.name.rpartition(".")[2].lower()


def _stem(member: Member) -> str:
    return member.name.rpartition(".")[0]


def _pair(group: list[Member]) -> dict[str, dict[str, Member]]:
    """Each picture's sidecars, by its path. Of several pictures with one key, that of the very same name is chosen."""
    pictures = [member for member in group if _is_picture(member)]
    by_stem = {_stem(picture): picture for picture in reversed(pictures)} | {one.name: one for one in pictures}
    paired: dict[str, dict[str, Member]] = {picture.path: {} for picture in pictures}
    sidecars = [member for member in group if _suffix(member) in _SIDECARS and _is_small_text(member)]
    for member in sorted(sidecars, key=lambda member: _stem(member) not in by_stem) if pictures else ():
        shared = len(pictures) == 1 or _stem(member) == sample_key(member.name)
        if picture := by_stem.get(_stem(member), pictures[0] if shared else None):
            paired[picture.path].setdefault(_suffix(member), member)
    return paired


def _is_small_text(member: Member) -> bool:
    source = member.content
    return (
        isinstance(source, Source)
        and source.format.kind in ("text", "json", "jsonl", "csv", "html")
        and source.format.compression is None
        and source.size <= source.limits.record_bytes
    )


def _read_group(archive: Source, group: list[Member]) -> Iterator[Record]:
    paired = _pair(group)
    absorbed = {member.path for sidecars in paired.values() for member in sidecars.values()}
    try:
        for member in group:
            if isinstance(member.content, Unreadable):
                yield Record(Origin(member.path, Format("unknown")), 0, member.content, round(member.stored))
            elif member.path not in absorbed:
                yield from _read_member(archive, member.content, member.stored, paired.get(member.path, {}))
    finally:
        for member in group:
            if isinstance(member.content, Source):
                member.content.stream.close()


def _read_member(archive: Source, source: Source, stored: float, sidecars: dict[str, Member]) -> Iterator[Record]:
    for record in archive.read_child(source, stored + sum(sidecar.stored for sidecar in sidecars.values())):
        if isinstance(record.content, Picture):
            for suffix, sidecar in sidecars.items():
                if isinstance(sidecar.content, Source):
                    record.content.sidecars[suffix] = sidecar.content.whole()
        yield record
