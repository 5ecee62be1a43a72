import json

import numpy as np

from powertrain import io

RESNET = {
    "feature_extractor_type": "ConvNextFeatureExtractor",
    "size": 224,
    "crop_pct": 0.875,
    "resample": 3,
    "image_mean": [0.485, 0.456, 0.406],
    "image_std": [0.229, 0.224, 0.225],
}


def make_files(folder):
    random = np.random.default_rng(0)
    for name in ("photos", "resnet-50"):
        (folder / name).mkdir()
    for name, shape in (("field.jpg", (30, 40, 3)), ("rocket.jpg", (27, 45, 3))):
        io.write_picture(folder / "photos" / name, random.integers(0, 256, shape, np.uint8))
    (folder / "resnet-50" / "preprocessor_config.json").write_text(json.dumps(RESNET))
    (folder / "boxes.csv").write_text("frame,left,top,right,bottom\nfield.jpg,2,3,20,25\n")
    np.save(folder / "maps.npy", [[[2, 0, 5], [0, 2, 7]]])
    np.save(folder / "frames.npy", random.integers(0, 256, (2, 36, 32), np.uint8))
