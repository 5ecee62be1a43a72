import numpy as np


def make_files(folder):
    random, turn = np.random.default_rng(0), np.linspace(0, np.pi, 24)
    shapes = {"lift": np.sin(turn), "wave": np.sin(2 * turn)}
    gestures = [(label, np.c_[x, -x, x * x]) for label, x in shapes.items()] * 4
    samples = np.concatenate([part for _, one in gestures for part in (np.zeros((26, 3)), one)])
    samples = (samples + random.normal(0, 0.02, samples.shape)).round(3)
    lines = [",".join(map(str, [at / 50, *sample])) for at, sample in enumerate(samples)]
    labels = [text for label, _ in gestures for text in [""] * 26 + [label] * 24]
    labelled = ["time,x,y,z,label", *map(",".join, zip(lines, labels, strict=True))]
    events = [f"{50 * n + 26},{50 * n + 49},{label}" for n, (label, _) in enumerate(gestures)]
    examples = [
        ":".join([*(",".join(map(str, channel)) for channel in one.T), label])
        for label, one in gestures
    ]
    for name, rows in {
        "recording.csv": labelled,
        "later.csv": labelled,
        "signal.csv": ["time,x,y,z", *lines],
        "events.csv": ["start,end,label", *events],
        "examples.ts": ["@classLabel true lift wave", "@data", *examples],
        "templates.csv": ["11,12,9,10"],
        "streams.csv": ["13,11,12,9,10"],
        "sets.csv": ["8,1,0"],
    }.items():
        (folder / name).write_text("\n".join(rows) + "\n")
