"""Times every subcommand, from start to exit, on a small and a large input.

Usage: commands.py TAPCUT DATA [WORD...]. With words, only the rows whose title has one of them are run.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from string import Template

import numpy as np
from PIL import Image, ImageDraw

FORMATS = ["masks", "voc", "coco", "yolo", "labelme", "csv"]

# Title, and the command. Each $name has a small and a large value. The model is classic unless one is named.
ROWS = [
    ("Default model: `segment --box`", "segment $photo --box $box --model default -o out/m.png"),
    ("Default model: `segment --polygon`", "segment $photo --polygon $polygon --model default -o out/m.png"),
    ("Default model: `segment --scribbles`", "segment $photo --scribbles strokes.png --model default -o out/m.png"),
    ("Default model: three classes", "segment $photo --scribbles classes.png --model default -o out/m.png"),
    ("`segment --box`", "segment $photo --box $box -o out/m.png"),
    ("`segment --polygon`", "segment $photo --polygon $polygon -o out/m.png"),
    ("`segment --scribbles`", "segment $photo --scribbles strokes.png -o out/m.png"),
    ("`segment --scribbles`, three classes", "segment $photo --scribbles classes.png -o out/m.png"),
    ("`segment --mask`", "segment $photo --mask rough.png -o out/m.png"),
    ("`segment --box --probability`", "segment $photo --box $box -o out/m.png --probability out/p.png"),
    ("`segment --box --cutout`", "segment $photo --box $box -o out/m.png --cutout out/c.png"),
    ("`segment --box --model grabcut`", "segment $photo --box $box --model grabcut -o out/m.png"),
    ("`train --simulate box`", "train coco.json --simulate box -o out/model"),
    ("`train`", "train coco.json -o automatic"),
    ("`segment --model`, with no prompt", "segment $photo --model automatic -o out/m.png"),
    ("`segment`, a folder", "segment images --box 20,20,200,160 -o out"),
    ("`evaluate --simulate box`", "evaluate coco.json --simulate box --report out/r.html"),
    *((f"`convert --to {to}`", f"convert coco.json --to {to} -o out/x") for to in FORMATS),
    ("`infer`, two labels", "infer --unary u2.npy --edges w.npy -o out/l.npy --probability out/p.npy"),
    ("`infer`, eight labels", "infer --unary u8.npy --edges w.npy -o out/l.npy"),
    ("`stereo`", "stereo left.png right.png -o out/d.png"),
    ("`stereo --confidence`", "stereo left.png right.png -o out/d.png --confidence out/c.png"),
    ("`compare`", "compare left.png --box 60,60,200,180 --report out/r.html"),
]


def write_prompts(folder: Path, photo: Path) -> dict[str, str]:
    width, height = Image.open(photo).size

    def at(*shares: float) -> list[int]:
        return [round(share * (height if index % 2 else width)) for index, share in enumerate(shares)]

    polygon = at(0.25, 0.3, 0.5, 0.2, 0.75, 0.3, 0.75, 0.75, 0.25, 0.75)
    rough = Image.new("L", (width, height))
    ImageDraw.Draw(rough).polygon(polygon, 255)
    rough.save(folder / "rough.png")
    strokes = Image.new("L", (width, height), 255)
    ImageDraw.Draw(strokes).line(at(0.05, 0.9, 0.05, 0.05, 0.95, 0.05), 0, width // 80)
    ImageDraw.Draw(strokes).line(at(0.4, 0.4, 0.6, 0.6), 1, width // 80)
    strokes.save(folder / "strokes.png")
    ImageDraw.Draw(strokes).line(at(0.3, 0.93, 0.9, 0.93), 2, width // 80)
    strokes.save(folder / "classes.png")
    box = at(0.2, 0.2, 0.6, 0.6)
    return {"photo": shlex.quote(str(photo)), "box": ",".join(map(str, box)), "polygon": ",".join(map(str, polygon))}


def write_dataset(folder: Path, coco: Path, copies: int) -> None:
    """The people in COCO's 16 sample photographs, each photograph several times."""
    source = json.loads((coco / "polygons_and_uncompressed_rle.json").read_text())
    (folder / "images").mkdir()
    images: list[dict[str, object]] = []
    annotations = []
    for copy in range(copies):
        for image in source["images"]:
            name = f"{copy}-{image['file_name']}"
            shutil.copy(coco / "images" / image["file_name"], folder / "images" / name)
            images.append(image | {"id": len(images), "file_name": name})
            own = [one for one in source["annotations"] if one["image_id"] == image["id"] and one["category_id"] == 1]
            annotations += [one | {"image_id": len(images) - 1} for one in own]
    dataset = {"images": images, "annotations": annotations, "categories": source["categories"][:1]}
    (folder / "coco.json").write_text(json.dumps(dataset))


def write_arrays(folder: Path, photo: Path, size: tuple[int, int]) -> None:
    """Denoising: each label is a grey level."""
    grey = np.asarray(Image.open(photo).convert("L").resize(size), np.float32) / 255
    grey += np.random.default_rng(0).normal(0, 0.1, grey.shape)
    for labels in (2, 8):
        levels = (np.arange(labels, dtype=np.float32) + 0.5) / labels
        np.save(folder / f"u{labels}.npy", 20 * (grey[..., None] - levels) ** 2)
    np.save(folder / "w.npy", np.full((*grey.shape, 2), 0.5, np.float32))


def write_inputs(folder: Path, data: Path, large: bool) -> dict[str, str]:
    photo = data / "formats" / ("large/pixel6_02.jpg" if large else "coco/images/000000554625.jpg")
    write_dataset(folder, data / "formats/coco", 64 if large else 1)
    write_arrays(folder, photo, (2000, 1500) if large else (400, 300))
    for side in ("left", "right"):
        view = Image.open(data / "stereo/teddy" / f"{side}.png")
        view.resize((2 * view.width, 2 * view.height) if large else view.size).save(folder / f"{side}.png")
    return write_prompts(folder, photo)


def seconds_of(command: list[str], folder: Path) -> float:
    """The best of up to five runs, within about three seconds."""
    if command[1] in ("segment", "train", "evaluate") and "--model" not in command:
        command = [*command, "--model", "classic"]
    # The embeddings go with the results, so that no run finds those of the last.
    cold = os.environ | {"XDG_CACHE_HOME": str(folder / "out/cache")}
    times: list[float] = []
    while len(times) < 5 and sum(times) < 3:
        shutil.rmtree(folder / "out", ignore_errors=True)
        start = time.perf_counter()
        subprocess.run(command, cwd=folder, env=cold, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def main(program: Path, data: Path, words: list[str]) -> None:
    weights = Path(json.loads(subprocess.check_output([program, "weights", "--json"]))["weights"])
    os.environ.setdefault("TAPCUT_WEIGHTS", str(weights.parent))
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        inputs = {Path(folder): write_inputs(Path(folder), data, folder == large) for folder in (small, large)}
        for title, command in ROWS:
            if words and not any(word in title for word in words):
                continue
            times = [
                seconds_of([str(program), *shlex.split(Template(command).substitute(values))], folder)
                for folder, values in inputs.items()
            ]
            print(f"| {title} | {times[0]:.2f} | {times[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]).resolve(), Path(sys.argv[2]).resolve(), sys.argv[3:])
