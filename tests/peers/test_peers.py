"""tapcut's files as pycocotools and labelme read them, and theirs as tapcut reads them."""

import json
import subprocess
from pathlib import Path

import labelme
import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as rle
from pycocotools.coco import COCO

PROGRAM = Path(__file__).parents[2] / "build" / "tapcut"
HEIGHT, WIDTH = 83, 121


def convert(source: Path, output: Path, to: str) -> None:
    subprocess.run([PROGRAM, "convert", source, "-o", output, "--to", to], check=True)


def blobs(seed: int) -> np.ndarray:
    """Parts, holes and one stray pixel."""
    coarse = np.random.default_rng(seed).random((7, 9), dtype=np.float32)
    mask = np.asarray(Image.fromarray(coarse).resize((WIDTH, HEIGHT), Image.BICUBIC)) > 0.45
    mask[40:43, 60:64] ^= True
    mask[0, 0] ^= True
    return mask


def add_image(folder: Path, stem: str) -> None:
    (folder / "images").mkdir(exist_ok=True)
    Image.new("RGB", (WIDTH, HEIGHT)).save(folder / "images" / f"{stem}.png")


@pytest.fixture
def dataset(tmp_path: Path) -> Path:
    (tmp_path / "masks").mkdir()
    for seed in range(12):
        add_image(tmp_path, str(seed))
        Image.fromarray(blobs(seed).astype(np.uint8) * 255).save(tmp_path / "masks" / f"{seed}.png")
    return tmp_path


def test_pycocotools_decodes_our_masks(dataset: Path) -> None:
    convert(dataset, dataset / "out", "coco")
    coco = COCO(dataset / "out" / "annotations.json")
    assert len(coco.imgs) == 12
    for image in coco.imgs.values():
        annotations = coco.imgToAnns[image["id"]]
        assert np.array_equal(sum(map(coco.annToMask, annotations)), blobs(int(Path(image["file_name"]).stem)))
        for annotation in annotations:
            assert annotation["area"] == rle.area(annotation["segmentation"])
            assert annotation["bbox"] == list(rle.toBbox(annotation["segmentation"]))


def test_we_decode_its_masks(tmp_path: Path) -> None:
    random = np.random.default_rng(0)
    file: dict = {"categories": [{"id": 7, "name": "thing"}], "images": [], "annotations": []}
    for index in range(90):
        add_image(tmp_path, str(index))
        encoded = rle.encode(np.asfortranarray(blobs(index).astype(np.uint8)))
        rings = [(random.random((3 + index % 7, 2)) * 150 - 15).round(index % 4).ravel().tolist() for _ in range(2)]
        segmentation = rings if index % 3 else {"size": encoded["size"], "counts": encoded["counts"].decode()}
        file["images"].append({"id": index, "file_name": f"{index}.png", "width": WIDTH, "height": HEIGHT})
        file["annotations"].append({"id": index, "image_id": index, "category_id": 7, "segmentation": segmentation})
    (tmp_path / "coco.json").write_text(json.dumps(file))
    convert(tmp_path / "coco.json", tmp_path / "out", "masks")
    coco = COCO(tmp_path / "coco.json")
    for index, annotation in coco.anns.items():
        ours = np.asarray(Image.open(tmp_path / "out" / "masks" / f"{index}.png")) > 0
        assert np.array_equal(ours, coco.annToMask(annotation)), index


def test_labelme_opens_our_files(dataset: Path) -> None:
    convert(dataset, dataset / "out", "labelme")
    for seed in range(12):
        file = labelme.LabelFile(str(dataset / "out" / f"{seed}.json"))
        theirs = labelme.utils.shapes_to_label((HEIGHT, WIDTH), file.shapes, {"object": 1})[0] > 0
        assert (theirs & blobs(seed)).sum() / (theirs | blobs(seed)).sum() >= 0.98


@pytest.mark.parametrize(("order", "dtype", "version"), [("C", "f4", (1, 0)), ("F", "f8", (2, 0)), ("C", "f8", (3, 0))])
def test_infer_reads_numpys_arrays(tmp_path: Path, order: str, dtype: str, version: tuple[int, int]) -> None:
    unary = np.asarray(np.random.default_rng(0).random((5, 7, 3)), dtype, order)
    with (tmp_path / "u.npy").open("wb") as file:
        np.lib.format.write_array(file, unary, version)
    np.save(tmp_path / "w.npy", np.zeros((5, 7, 2)))
    command = [PROGRAM, "infer", "--unary", "u.npy", "--edges", "w.npy", "-o", "labels.npy"]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert np.array_equal(np.load(tmp_path / "labels.npy"), unary.argmin(axis=2))
    (tmp_path / "u.npy").write_bytes((tmp_path / "u.npy").read_bytes()[:-1])
    assert b"u.npy: is damaged" in subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).stderr
