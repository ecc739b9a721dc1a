"""Camera traps' events: the pictures that one visit of an animal sets off, and the tables of them."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path, PurePosixPath
from typing import Any

from synthgen.core.detections import ANY_SPECIES
from synthgen.core.tables import csv_writer

EVENTS_FILE, SPECIES_FILE = "events.csv", "events_by_species.csv"
NO_ANIMAL = "empty"
DRONE_TAGS = {"height_above_takeoff_m", "gimbal_pitch_deg"}


@dataclass
class Trigger:
    """One photo or video."""

    name: str
    time: datetime | None
    camera_serial: str
    most_at_once: Counter[str] = field(default_factory=Counter)  # by species
    most_of_any: int = 0
    duration_s: int = 0

    @property
    def end(self) -> datetime | None:
        return self.time and self.time + timedelta(seconds=self.duration_s)

    @property
    def folder(self) -> str:
        return str(PurePosixPath(self.name).parent)


class Triggers:
    """Collects what the tables need, which is one line for a video of any length."""

    def __init__(self) -> None:
        self._by_name: dict[str, Trigger] = {}

    def add(self, name: str, capture: Mapping[str, Any], counted_species: Iterable[str], time_s: float) -> None:
        """A drone's photos follow each other closely but show other ground, so they make no events."""
        if DRONE_TAGS & capture.keys():
            return
        time = datetime.fromisoformat(capture["time"]) if "time" in capture else None
        trigger = self._by_name.setdefault(name, Trigger(name, time, capture.get("camera_serial", "")))
        here = Counter(counted_species)
        trigger.most_at_once |= here
        trigger.most_of_any = max(trigger.most_of_any, here.total())
        trigger.duration_s = max(trigger.duration_s, int(time_s))

    def events(self, gap_s: float) -> list[list[Trigger]]:
        """By folder, and then by time. A file with no time is an event by itself."""
        serials: dict[str, set[str]] = defaultdict(set)
        cameras = defaultdict(list)
        for trigger in self._by_name.values():
            serials[trigger.folder] |= {trigger.camera_serial} - {""}
        for trigger in self._by_name.values():
            # Videos state no serial number, so that is asked only where a folder holds several cameras.
            cameras[trigger.folder, trigger.camera_serial if len(serials[trigger.folder]) > 1 else ""].append(trigger)
        return [event for camera in sorted(cameras) for event in _split_at_gaps(cameras[camera], gap_s)]


def write_event_tables(folder: Path, events: list[list[Trigger]]) -> None:
    counts: dict[tuple[str, str], list[int]] = defaultdict(list)
    with csv_writer(folder / EVENTS_FILE) as write_row:
        write_row(("event", "folder", "species", "count", "start", "end", "files", "first_file", "fullest_file"))
        for number, event in enumerate(events, 1):
            first, last = event[0], max(event, key=_by_end)
            start, end = (time and time.isoformat() for time in (first.time, last.end))
            for species, count in sorted(_counts(event).items()) or [(NO_ANIMAL, 0)]:
                fullest = max(event, key=lambda trigger: trigger.most_at_once[species])
                write_row((number, first.folder, species, count, start, end, len(event), first.name, fullest.name))
                counts[first.folder, species].append(count)
    with csv_writer(folder / SPECIES_FILE) as write_row:
        write_row(("folder", "species", "events", "animals", "most_at_once"))
        for place_and_species, in_events in sorted(counts.items()):
            write_row((*place_and_species, len(in_events), sum(in_events), max(in_events)))


def _counts(event: list[Trigger]) -> Counter[str]:
    """An animal that has a name in one picture and none in the next is one animal."""
    counts = Counter[str]()
    for trigger in event:
        counts |= trigger.most_at_once
    del counts[ANY_SPECIES]
    return counts + Counter({ANY_SPECIES: max(trigger.most_of_any for trigger in event) - counts.total()})


def _split_at_gaps(triggers: list[Trigger], gap_s: float) -> Iterator[list[Trigger]]:
    first, *rest = sorted(triggers, key=lambda trigger: (trigger.time or datetime.max, trigger.name))
    event, latest = [first], first
    for trigger in rest:
        if not _follows(trigger, latest, gap_s):
            yield event
            event, latest = [], trigger
        event.append(trigger)
        latest = max(latest, trigger, key=_by_end)
    yield event


def _by_end(trigger: Trigger) -> datetime:
    return trigger.end or datetime.max


def _follows(trigger: Trigger, before: Trigger, gap_s: float) -> bool:
    if trigger.time is None or before.end is None:
        return False
    pause_s = (trigger.time - before.end).total_seconds()
    # A camera films one video at a time. Videos that overlap have the times of a converter, or of a stopped clock.
    return pause_s <= gap_s and not (trigger.duration_s and pause_s < 0)
