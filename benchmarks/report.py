"""The speed benchmark's measurements as Markdown tables."""

import math

RELEASE = " in 0.3.0"  # ends the name of what is measured on that release
# What is measured (by the start of its name), what against, and the most that the ratio may be
AT_ANY_SIZE = [
    (["add_note$"], "bare append", 2),
    (["read_notes$", "read_note (title", "read_note (id"], "empty call", 2),
    (["a read beside a copy"], "empty call, beside a copy", 2),
    (["search with also"], "search_notes (question)", 2),
    (["launch"], "bare launch", 1.1),
    (["a tick, beside 5,000 done"], f"a tick and an entry, beside 5,000 done{RELEASE}", 1),
]
TARGETS = {
    1000: [*AT_ANY_SIZE, (["search by meaning"], "empty call", 8)],
    100_000: [
        *AT_ANY_SIZE,
        (["search_notes", "read_notes (", "browse_notes"], "server-memory search", 1 / 25),
        (
            ["write_note", "edit", "delete", "undo", "add_note (", "tick", "move", "remove"],
            "server-memory write",
            1 / 8,
        ),
        (["overview"], "server-memory search", 1 / 5),
        (["search by meaning"], "empty call", 25),
        (["search after a hand edit"], "server-memory search", 1 / 4),
    ],
}


def number(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def row(*cells):
    print("| " + " | ".join(cells) + " |")


def heading(*cells):
    print()
    row(*cells)
    print("|" + "---|" * len(cells))


def figures(runs):
    sizes = [f"{run.size:,} notes ({number(run.megabytes)} MB)" for run in runs]

    def timing(run, name):
        times = sorted(run.times.get(name, []))
        if len(times) < 2:
            return number(times[0]) if times else "not run"
        return f"{number(run.median(name))} / {number(times[math.ceil(0.99 * len(times)) - 1])}"

    heading("ms: median / 99th percentile", *sizes)
    for name in dict.fromkeys(name for run in runs for name in run.times):
        row(name, *(timing(run, name) for run in runs))
    heading("peak MiB", *sizes)
    for name in dict.fromkeys(name for run in runs for name in run.peaks):
        row(name, *(f"{run.peaks[name]:.0f}" if name in run.peaks else "not run" for run in runs))


def targets(runs):
    """Prints each target with the slowest of the calls it covers. Returns whether all hold."""
    checks = []
    for run in runs:
        # Long notes, a new file and commands are held against the release, and the rest not.
        paired = [name for name in run.times if name + RELEASE in run.times]
        others = [name for name in run.times if name.removesuffix(RELEASE) not in paired]
        for starts, base, most in TARGETS.get(run.size, []):
            if names := [name for name in others if f"{name}$".startswith(tuple(starts))]:
                worst = max(names, key=run.median)
                checks.append((run, worst, base, run.median(worst) / run.median(base), most))
        ratio, worst = max((run.median(name) / run.median(name + RELEASE), name) for name in paired)
        checks.append((run, worst, f"the same{RELEASE}", ratio, 2))
        peak = max(run.peaks["server"], run.peaks["first search"]) / run.peaks["bare server"]
        checks.append((run, "peak memory", "bare server", peak, 1.5))

    def spelled(value):
        return f"{value:.2f}" if value > 0.4 else f"1/{1 / value:.3g}"

    heading("notes", "slowest of its kind", "against", "ratio", "target", "met")
    for run, name, base, value, most in checks:
        row(
            f"{run.size:,}",
            name,
            base,
            spelled(value),
            spelled(most),
            "yes" if value <= most else "NO",
        )
    return all(value <= most for *_, value, most in checks)
