#!/usr/bin/env python3
"""usage: limpid-trace [OPTION]... FILE

Prints a trace of mpiexec --trace, in the order of time, or draws it.

Options, of which the filters take lists with commas:
  --rank N               only what these ranks did
  --window NAME          only the fragments of these windows, as the trace names them
  --kind KIND            only these kinds, such as pml.eager, or layers, such as osc
  --stage STAGE          only these of allocated, packed, sent, received, callback and released
  --svg FILE             draw a sequence diagram of up to 500 fragments instead
  --help, --version
"""

import argparse
import html
import json
import signal
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

VERSION = "@VERSION@"
FORMAT = 1
MOST_DRAWN = 500
OWN_FIELDS = ("stage", "fragment", "sequence", "from", "to", "size", "call")


@dataclass(frozen=True)
class Event:
    time: float
    rank: int
    kind: str
    fields: dict[str, Any]

    @property
    def stage(self) -> str:
        return str(self.fields["stage"])

    @property
    def headers(self) -> str:
        return " ".join(f"{k}={v}" for k, v in self.fields.items() if k not in OWN_FIELDS)

    @property
    def journey(self) -> tuple[Any, Any, int]:
        """The same at both ends."""
        ends = (self.fields.get(end, self.rank) for end in ("from", "to"))
        return (next(ends), next(ends), self.fields["sequence"])

    def line(self) -> str:
        way = "from" if "from" in self.fields else "to"
        what = f"{self.stage:9} {self.kind} #{self.fields['fragment']} {way} {self.fields[way]}"
        rest = f"{self.fields['size']} bytes, in {self.fields['call']}"
        return f"{self.time:12.3f}  rank {self.rank}  {what}, {rest}  {self.headers}".rstrip()


def read(path: str) -> list[Event]:
    trace = json.loads(Path(path).read_text(encoding="utf-8"))
    facts = trace.get("otherData", {}) if isinstance(trace, dict) else {}
    if facts.get("limpid_trace") != FORMAT:
        raise ValueError(f"it is no trace of Limpid's in format {FORMAT}")
    for rank, count in facts["dropped"].items():
        print(
            f"limpid-trace: the first {count} events of rank {rank} were dropped", file=sys.stderr
        )
    slices = (entry for entry in trace["traceEvents"] if entry["ph"] == "X")
    events = [Event(entry["ts"], entry["pid"], entry["cat"], entry["args"]) for entry in slices]
    # A fragment's window is only known once it is packed.
    windows = {(e.rank, e.fields["fragment"]): e.fields.get("window") for e in events}
    for event in events:
        if window := windows[event.rank, event.fields["fragment"]]:
            event.fields["window"] = window
    return sorted(events, key=lambda event: event.time)


def is_wanted(event: Event, options: argparse.Namespace) -> bool:
    offered: dict[str, set[object]] = {
        "rank": {str(event.rank)},
        "window": {event.fields.get("window")},
        "kind": {event.kind, event.kind.split(".")[0]},
        "stage": {event.stage},
    }
    chosen = {name: getattr(options, name) for name in offered}
    return all(not text or offered[name] & set(text.split(",")) for name, text in chosen.items())


def diagram(events: list[Event], wanted: list[Event]) -> str:
    """Each departure and arrival has a row, so the order shows but not the time."""
    journeys = {event.journey for event in wanted if event.stage in ("sent", "received")}
    if len(journeys) > MOST_DRAWN:
        raise ValueError(f"{len(journeys)} fragments are too many to draw; filter for {MOST_DRAWN}")
    rows = [e for e in events if e.stage in ("sent", "received") and e.journey in journeys]
    lanes = {rank: 150 + 420 * i for i, rank in enumerate(sorted({event.rank for event in rows}))}
    width, height = 420 * len(lanes) + 160, 80 + 22 * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}"'
        ' font-family="sans-serif" font-size="12"><rect width="100%" height="100%" fill="white"/>'
        '<marker id="tip" viewBox="0 0 8 8" refX="8" refY="4" markerWidth="7" markerHeight="7"'
        ' orient="auto"><path d="M0 0L8 4L0 8z" fill="#444"/></marker>'
    ]
    for rank, x in lanes.items():
        parts.append(
            f'<text x="{x}" y="24" text-anchor="middle" font-weight="bold">rank {rank}</text>'
        )
        parts.append(f'<path d="M{x} 34V{height - 10}" stroke="#999"/>')
    departures, labels = {}, []
    halo = 'stroke="white" stroke-width="4" paint-order="stroke"'
    for row, event in enumerate(rows):
        x, y = lanes[event.rank], 60 + 22 * row
        color = {"pml": "#1565c0", "osc": "#b45309"}.get(event.kind.split(".")[0], "#777")
        call = html.escape(event.fields["call"])
        labels.append(
            f'<text x="{x - 8}" y="{y + 4}" text-anchor="end" fill="#555" {halo}>{call}</text>'
        )
        if event.stage == "sent":
            departures[event.journey] = f"M{x} {y}"
            text = html.escape(f"{event.kind} {event.headers}")
            labels.append(f'<text x="{x + 8}" y="{y - 2}" fill="{color}" {halo}>{text}</text>')
        elif event.journey in departures:
            is_own = event.journey[0] == event.rank
            way = f"Q{x + 50} {y} {x} {y}" if is_own else f"L{x} {y}"
            style = f'fill="none" stroke="{color}" marker-end="url(#tip)"'
            parts.append(f'<path class="arrow" d="{departures[event.journey]}{way}" {style}/>')
    return "\n".join([*parts, *labels, "</svg>\n"])


def main() -> int:
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    if {"-h", "--help"} & set(sys.argv):
        print(__doc__, end="")
        return 0
    parser = argparse.ArgumentParser("limpid-trace", add_help=False)
    parser.add_argument("--version", action="version", version=f"limpid-trace (Limpid) {VERSION}")
    for name in ("--rank", "--window", "--kind", "--stage", "--svg", "file"):
        parser.add_argument(name)
    options = parser.parse_args()
    try:
        events = read(options.file)
        wanted = [event for event in events if is_wanted(event, options)]
        if options.svg:
            Path(options.svg).write_text(diagram(events, wanted), encoding="utf-8")
        else:
            sys.stdout.writelines(event.line() + "\n" for event in wanted)
    except (OSError, ValueError, KeyError, TypeError) as error:
        print(f"limpid-trace: {options.file}: {error}", file=sys.stderr)
        return 2
    return 0


if __name__ == "__main__":
    sys.exit(main())
