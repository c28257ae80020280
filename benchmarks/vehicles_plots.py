"""The plots of benchmarks/vehicles.py."""

import matplotlib

matplotlib.use("Agg")
import matplotlib.pyplot as plt
import numpy as np

COLOURS = {"correction": "#d95f4c", "interpolation": "#2f8fce", "resimulation": "#45a876", "hosted": "#9a6fd0"}
SHOWN_S = 2.0


def plot(results, drift, dt, path):
    figure, ((errors, jerks), (speeds, owners)) = plt.subplots(2, 2, figsize=(10, 6.2), layout="constrained")
    bars(errors, results, "error", "Mean position error (m)", "{:.2f}")
    bars(jerks, results, "jerk", "Mean jerk out of contact (m/s³)", "{:,.0f}")
    frames = round(SHOWN_S / dt)
    seconds = np.arange(frames) * dt
    for name in ("correction", "interpolation", "resimulation"):
        trace = next(trace for trace in results[10][name].traces if not trace.own)
        speeds.plot(
            seconds, trace.speed[:frames], color=COLOURS[name], label=name, lw=0.8 if name == "correction" else 1.5
        )
    speeds.plot(seconds, trace.true_speed[:frames], "k:", label="server")
    speeds.set(title="Drawn speed of another's car, 10 updates a second (m/s)", xlabel="seconds")
    for corrected, values in drift.items():
        label, colour = ("owner corrected", COLOURS["correction"]) if corrected else ("owner not corrected", "#444444")
        owners.plot(np.arange(len(values)) * dt, values, color=colour, label=label, lw=1)
    owners.set(title="Error of a player's own car, error correction (m)", xlabel="seconds")
    for axes in (speeds, owners):
        axes.legend(frameon=False, fontsize=9)
    figure.legend(*errors.get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False)
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
        axes.title.set_fontsize(11)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=90)


def bars(axes, results, measure, title, form):
    for column, (name, colour) in enumerate(COLOURS.items()):
        values = [getattr(by_mode[name], measure) for by_mode in results.values()]
        drawn = axes.bar(np.arange(len(values)) + (column - 1.5) * 0.2, values, 0.18, color=colour, label=name)
        axes.bar_label(drawn, fmt=form, fontsize=9)
    axes.set_xticks(range(len(results)), [f"{rate} updates a second" for rate in results])
    axes.set(yscale="log", title=title)
    axes.margins(y=0.12)
