"""Names what photographs show, and checks the answer against the model's own processor.

pip install torch torchvision transformers
python examples/classify_photos.py FOLDER [MODEL]
"""

import sys
from pathlib import Path

import torch
from huggingface_hub import snapshot_download
from transformers import AutoImageProcessor, AutoModelForImageClassification
from transformers.image_utils import load_image

import powertrain

paths = powertrain.io.list_pictures(sys.argv[1])
folder = sys.argv[2] if len(sys.argv) > 2 else "microsoft/resnet-50"
if not Path(folder).is_dir():
    folder = snapshot_download(folder, allow_patterns=["*.json", "*.safetensors"])

# From the files' bytes to the model's input. On an NVIDIA card it is a CUDA tensor.
preset = powertrain.model_preset(folder, rounding="torch")
photos = [path.read_bytes() for path in paths]
tensor = torch.from_dlpack(powertrain.resize_batch(photos, **preset))

processor = AutoImageProcessor.from_pretrained(folder)
own = processor([load_image(str(path)) for path in paths], return_tensors="pt").pixel_values

model = AutoModelForImageClassification.from_pretrained(folder).to(tensor.device)
with torch.inference_mode():
    probabilities = model(tensor).logits.softmax(1)
    expected = model(own.to(tensor.device).contiguous()).logits.softmax(1)

for path, row in zip(paths, probabilities, strict=True):
    print(f"{path.name}: {model.config.id2label[int(row.argmax())]} ({row.max():.1%})")
difference = float((probabilities - expected).abs().max())
print(f"The probabilities differ from those of its own processor by {difference:g}.")
sys.exit(difference > 0)
