"""Times SAM 2.1 tiny on ONNX Runtime, which is how annotation tools run it.

Usage: sam_peer.py WEIGHTS WORK_FOLDER IMAGE...
It prints one JSON object of milliseconds. tapcut_bench calls it for its `network` section.
"""

import json
import os
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from PIL import Image

SIDE = 1024
MEAN = np.array([0.485, 0.456, 0.406], np.float32)
SPREAD = np.array([0.229, 0.224, 0.225], np.float32)


def export(weights: Path, folder: Path) -> None:
    """Writes the reference implementation's two halves as ONNX files."""
    import torch
    from transformers import Sam2Model

    model = Sam2Model.from_pretrained(weights).eval()

    def encode(pixels: torch.Tensor) -> tuple[torch.Tensor, ...]:
        return tuple(model.get_image_embeddings(pixels))

    def decode(*inputs: torch.Tensor) -> tuple[torch.Tensor, ...]:
        *levels, points, labels = inputs
        answer = model(image_embeddings=levels, input_points=points, input_labels=labels)
        return answer.pred_masks, answer.iou_scores

    def write(name: str, forward: Callable[..., Any], inputs: tuple[torch.Tensor, ...]) -> None:
        module = torch.nn.Module()
        module.model = model
        module.forward = forward
        torch.onnx.export(module.eval(), inputs, folder / name, dynamo=False)

    folder.mkdir(parents=True, exist_ok=True)
    pixels = torch.zeros(1, 3, SIDE, SIDE)
    with torch.no_grad():
        write("encoder.onnx", encode, (pixels,))
        write("decoder.onnx", decode, (*encode(pixels), torch.zeros(1, 1, 2, 2), torch.tensor([[[2, 3]]])))


def session(path: Path) -> Callable[[list[Any]], list[Any]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = len(os.sched_getaffinity(0))
    # Otherwise one half's idle threads would take the cores from the other's.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    loaded = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    names = [entry.name for entry in loaded.get_inputs()]
    return lambda inputs: list(loaded.run(None, dict(zip(names, inputs, strict=True))))


def main() -> None:
    weights, folder, *images = map(Path, sys.argv[1:])
    if not (folder / "decoder.onnx").exists():
        export(weights, folder)
    encode, decode = session(folder / "encoder.onnx"), session(folder / "decoder.onnx")
    box = [np.array([[[[200, 200], [800, 800]]]], np.float32), np.array([[[2, 3]]])]
    times: dict[str, list[float]] = {"encoder": [], "decoder": [], "first_mask": []}
    for path in [images[0], *images]:
        opened = time.perf_counter()
        image = Image.open(path).convert("RGB")
        pixels = np.asarray(image.resize((SIDE, SIDE), Image.Resampling.BILINEAR), np.float32)
        pixels = np.ascontiguousarray(((pixels / 255 - MEAN) / SPREAD).transpose(2, 0, 1)[None])
        prepared = time.perf_counter()
        levels = encode([pixels])
        encoded = time.perf_counter()
        masks, scores = decode(levels + box)
        best = Image.fromarray(masks[0, 0, scores.argmax()])
        np.greater(np.asarray(best.resize(image.size, Image.Resampling.BILINEAR)), 0)
        finished = time.perf_counter()
        decode(levels + box)
        times["decoder"].append(time.perf_counter() - finished)
        times["encoder"].append(encoded - prepared)
        times["first_mask"].append(finished - opened)
    # The first round only warms it up.
    print(json.dumps({name: 1000 * statistics.median(values[1:]) for name, values in times.items()}))


if __name__ == "__main__":
    main()
