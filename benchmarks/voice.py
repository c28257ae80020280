"""The figures in `docs/voice.md`. Run it from the repository's root: `python -m benchmarks.voice`."""

import numpy as np

from tests.voice.kit import distance_db, gaps, speech, trimmed
from tests.voice.test_room import listen_over
from tests.voice.test_speech import BAD, heard_over
from tickwire import Network
from tickwire.voice import SAMPLE_RATE

print(f"said: {len(trimmed(speech())) / SAMPLE_RATE:.2f} s; the means of five seeds follow")
for name, network, settings in (
    ("perfect network", Network(), {}),
    ("FEC and concealment", BAD, {}),
    ("concealment alone", BAD, {"fec": False}),
    ("neither", BAD, {"fec": False, "conceal": False}),
):
    runs = [heard_over(network, seed, **settings) for seed in range(5)]
    figures = [(len(trimmed(h)) / SAMPLE_RATE, gaps(h), distance_db(speech(), h), c["buffer_ms"]) for h, c in runs]
    print("{:20} {:.2f} s, {:.0f} silent frames, {:.2f} dB, buffer {:.0f} ms".format(name, *np.mean(figures, axis=0)))

print("age of state in ticks (median, 95th percentile, most), with three speakers and with none")
for bandwidth_kbps in (2000, 200, 100, 64):
    (loud, voices), (quiet, _) = listen_over(bandwidth_kbps, "abc", 60), listen_over(bandwidth_kbps, "", 5)
    ages = [np.percentile(each, (50, 95, 100), method="higher") for each in (loud, quiet)]
    print(f"{bandwidth_kbps:5} kbit/s: {voices:.1f} voices heard, {ages[0]} against {ages[1]}")
