"""Times an automatic model beside ilastik's method: multi-scale features and a 100-tree random forest.

Usage: forest_peer.py TAPCUT MODEL FOLDER, where FOLDER holds train/ and test/.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image
from skimage.feature import multiscale_basic_features
from sklearn.ensemble import RandomForestClassifier

PIXELS_PER_IMAGE = 300
TIMED_IMAGES = 10


def features_of(path: Path) -> Any:
    planes = multiscale_basic_features(np.asarray(Image.open(path).convert("RGB")), channel_axis=-1)
    return planes.reshape(-1, planes.shape[-1])


def train_forest(folder: Path) -> Any:
    random = np.random.default_rng(0)
    rows, labels = [], []
    for image in sorted((folder / "images").iterdir())[::3]:
        mask = np.asarray(Image.open(folder / "masks" / f"{image.stem}.png")).ravel()
        chosen = random.choice(mask.size, PIXELS_PER_IMAGE)
        rows.append(features_of(image)[chosen])
        labels.append(mask[chosen])
    return RandomForestClassifier(100, n_jobs=-1, random_state=0).fit(np.vstack(rows), np.concatenate(labels))


def main(program: str, model: str, folder: Path) -> None:
    forest = train_forest(folder / "train")
    images = sorted((folder / "test" / "images").iterdir())[:TIMED_IMAGES]
    ours = theirs = 0.0
    with tempfile.TemporaryDirectory() as scratch:
        for image in images:
            start = time.perf_counter()
            forest.predict(features_of(image))
            theirs += 1000 * (time.perf_counter() - start) / len(images)
            command = [program, "segment", str(image), "--model", model, "-o", f"{scratch}/mask.png", "--json"]
            ours += json.loads(subprocess.check_output(command))["solve_ms"] / len(images)
    print(f"tapcut {ours:.0f} ms, the forest {theirs:.0f} ms per image: {theirs / ours:.1f}x")


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
