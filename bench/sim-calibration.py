#!/usr/bin/python3
"""Holds the simulated ST8000AS0002 against the real one's published fill trace and span sweep.

Exits with 1 when a figure of the fill is off by more than 25%, or one of the sweep by a factor of 2.
"""

import argparse
import gzip
import itertools
import math
import subprocess
import sys
from pathlib import Path

# Published by Diansen Sun and Yunpeng Chai (github.com/dcstrange/smr-ssd-cache_multi-user):
# IOPS of 4 KiB random writes over 300 s, after 180 s of the same, by span.
SWEEP = {
    "256M": 2582, "512M": 2533, "1G": 134, "2G": 136, "4G": 123, "8G": 121, "16G": 122, "32G": 111,
    "64G": 83, "128G": 50, "256G": 28, "512G": 15, "1T": 8, "2T": 6, "4T": 4,
}
WARM_SECONDS, MEASURED_SECONDS = 180, 300
# The cliff is the first slow write that is no lone stall: 200 writes take 0.5 s around a map merge.
SLOW_WRITE_SECONDS, LASTING_WRITES, LASTING_SECONDS = 0.05, 200, 2.0
FILL_TOLERANCE, SWEEP_FACTOR = 0.25, 2.0
REAL_COLOUR, SIMULATED_COLOUR = "#0072b2", "#d55e00"
WIDTH, HEIGHT, MARGIN = 520, 340, 60

Curve = list[tuple[float, float]]


def simulate(build: Path, span: str, seconds: int) -> list[float]:
    """The latency of each write, in seconds."""
    command = [str(build / "bench" / "sim-writes"), "ST8000AS0002", "span", span, "time", str(seconds)]
    rows = subprocess.run(command, check=True, capture_output=True, text=True).stdout.split()
    return [int(row) / 1e6 for row in rows]


def read_fio_log(path: Path) -> list[float]:
    with gzip.open(path, "rt") if path.suffix == ".gz" else path.open() as log:
        return [int(line.split(",")[1]) / 1e6 for line in log]


def fill_figures(latencies: list[float]) -> tuple[float, float, float]:
    """IOPS before the cliff, its place, and IOPS after."""
    ends = list(itertools.accumulate(latencies))
    cliff = next(
        i for i, latency in enumerate(latencies)
        if latency > SLOW_WRITE_SECONDS and sum(latencies[i : i + LASTING_WRITES]) > LASTING_SECONDS
    )
    return cliff / ends[cliff - 1], cliff, (len(ends) - cliff) / (ends[-1] - ends[cliff - 1])


def measured_iops(latencies: list[float]) -> float:
    return sum(end > WARM_SECONDS for end in itertools.accumulate(latencies)) / MEASURED_SECONDS


def iops_by_time(latencies: list[float], step: int = 2) -> Curve:
    steps = itertools.groupby(int(end / step) for end in itertools.accumulate(latencies))
    return [((index + 0.5) * step, len(list(ends)) / step) for index, ends in steps][:-1]


def panel(title: str, ticks: dict[float, str], real: Curve, simulated: Curve) -> str:
    """IOPS from 1 to 10,000 on a logarithmic axis."""
    def at(x: float, iops: float) -> tuple[float, float]:
        across, up = x / max(ticks), math.log10(iops) / 4
        return round(MARGIN + across * (WIDTH - 1.5 * MARGIN), 1), round(HEIGHT - MARGIN - up * (HEIGHT - 2 * MARGIN), 1)

    parts = [f'<text x="{MARGIN}" y="30" font-weight="bold">{title}</text>']
    for power in range(5):
        (left, y), (right, _) = at(0, 10**power), at(max(ticks), 1)
        parts.append(f'<path d="M{left} {y}H{right}" stroke="#ddd"/>')
        parts.append(f'<text x="{left - 6}" y="{y + 4}" text-anchor="end">{10**power:,}</text>')
    for x, label in ticks.items():
        parts.append(f'<text x="{at(x, 1)[0]}" y="{HEIGHT - MARGIN + 20}" text-anchor="middle">{label}</text>')
    for row, (name, colour, curve) in enumerate([("real", REAL_COLOUR, real), ("simulated", SIMULATED_COLOUR, simulated)]):
        points = " ".join("{},{}".format(*at(*point)) for point in curve)
        parts.append(f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2"/>')
        parts.append(f'<text x="{MARGIN + 50 * row}" y="{HEIGHT - 14}" fill="{colour}">{name}</text>')
    return "".join(parts)


def plot(path: Path, real: list[float], simulated: list[float], sweep: dict[str, float]) -> None:
    seconds = {float(t): f"{t} s" for t in range(0, int(max(sum(real), sum(simulated))) + 20, 20)}
    spans = {float(i): span for i, span in enumerate(SWEEP) if i % 2 == 0}
    fill = panel("IOPS while filling, 4 KiB writes in 500 GiB", seconds, iops_by_time(real), iops_by_time(simulated))
    ours: Curve = [(i, sweep[span]) for i, span in enumerate(SWEEP) if span in sweep]
    full = panel("IOPS once full, by span", spans, list(enumerate(SWEEP.values())), ours)
    path.write_text(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{2 * WIDTH}" height="{HEIGHT}" '
        f'font-family="sans-serif" font-size="13"><rect width="100%" height="100%" fill="white"/>'
        f'{fill}<g transform="translate({WIDTH})">{full}</g></svg>\n'
    )


def compare(name: str, real: float, simulated: float, low: float, high: float) -> bool:
    good = low <= simulated / real <= high
    print(f"{name:<24}{real:>12,.1f}{simulated:>12,.1f}{simulated / real:>8.2f}{'' if good else '  off'}")
    return good


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path("build"))
    parser.add_argument("--trace", type=Path, help="fio latency log of the real fill; without it, the sweep alone")
    parser.add_argument("--plot", type=Path, help="SVG file for both pairs; needs --trace")
    parser.add_argument("--spans", nargs="+", choices=list(SWEEP), default=list(SWEEP), help="default: all")
    arguments = parser.parse_args()
    if arguments.plot and not arguments.trace:
        parser.error("--plot needs --trace")

    print(f"{'':<24}{'real':>12}{'simulated':>12}{'ratio':>8}")
    seconds = WARM_SECONDS + MEASURED_SECONDS
    sweep = {span: measured_iops(simulate(arguments.build, span, seconds)) for span in arguments.spans}
    results = [
        compare(f"IOPS in {span}", SWEEP[span], iops, 1 / SWEEP_FACTOR, SWEEP_FACTOR)
        for span, iops in sweep.items()
    ]
    if arguments.trace:
        real = read_fio_log(arguments.trace)
        simulated = simulate(arguments.build, "500G", WARM_SECONDS)[: len(real)]
        names = ("IOPS before the cliff", "writes to the cliff", "IOPS after the cliff")
        for name, theirs, ours in zip(names, fill_figures(real), fill_figures(simulated)):
            results.append(compare(name, theirs, ours, 1 - FILL_TOLERANCE, 1 + FILL_TOLERANCE))
        if arguments.plot:
            plot(arguments.plot, real, simulated, sweep)
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
