"""Writes tests/fixtures/sam-reference.json: samples of each stage of the `transformers` implementation.

Usage: make_reference.py WEIGHTS OUTPUT. It needs torch and transformers; the tests do not.
"""

import json
import sys
from pathlib import Path

import torch
from transformers import Sam2Model

# Not square, and not a whole number of windows. sam_test.cpp draws the same picture and the same mask.
WIDTH, HEIGHT = 288, 256
SAMPLES = 48
QUESTIONS = {
    "click": ([[0.4, 0.45]], [1], False),
    "box": ([[0.7, 0.2], [0.15, 0.2], [0.7, 0.8]], [0, 2, 3], False),
    "mask": ([[0.4, 0.45], [0.5, 0.6]], [1, 0], True),
}


def picture() -> torch.Tensor:
    y, x = torch.meshgrid(torch.arange(HEIGHT), torch.arange(WIDTH), indexing="ij")
    inside = (x - 120) ** 2 + (y - 125) ** 2 < 70**2
    grain = (x * 7 + y * 13) % 23
    rgb = torch.stack([torch.where(inside, 200, 40) + grain, 60 + y // 2 + grain, 30 + x // 2])
    mean, spread = torch.tensor([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]])[:, :, None, None]
    return ((rgb / 255 - mean) / spread)[None]


def earlier_mask() -> torch.Tensor:
    y, x = torch.meshgrid(torch.arange(HEIGHT // 4), torch.arange(WIDTH // 4), indexing="ij")
    return (8 - ((x - 28).abs() + (y - 30).abs()) / 2)[None, None]


def sampled(planes: torch.Tensor) -> dict[str, object]:
    """`planes` is channels by rows by columns. The samples lie at fixed strides through all three."""
    channels, rows, columns = planes.shape
    values = [planes[i * 11 % channels, i * 5 % rows, i * 7 % columns].item() for i in range(SAMPLES)]
    return {"spread": round(planes.std().item(), 4), "values": [round(value, 5) for value in values]}


def main() -> None:
    model = Sam2Model.from_pretrained(sys.argv[1]).eval()
    model.backbone_feature_sizes = [[HEIGHT // step, WIDTH // step] for step in (4, 8, 16)]
    model.prompt_encoder.image_embedding_size = (HEIGHT // 16, WIDTH // 16)
    model.prompt_encoder.mask_input_size = (HEIGHT // 4, WIDTH // 4)
    model.mask_decoder.dynamic_multimask_via_stability = False
    result: dict[str, object] = {}
    for index, stage in enumerate(model.vision_encoder.backbone(picture()).intermediate_hidden_states):
        result[f"stage {index}"] = sampled(stage[0].permute(2, 0, 1))
    levels = model.get_image_embeddings(picture())
    for index, level in enumerate(reversed(levels)):
        result[f"level {index}"] = sampled(level[0])
    for name, (points, labels, masked) in QUESTIONS.items():
        answers = [
            model(
                image_embeddings=levels,
                input_points=torch.tensor([[points]]) * 1024 - 0.5,
                input_labels=torch.tensor([[labels]]),
                input_masks=earlier_mask() if masked else None,
                multimask_output=several,
            )
            for several in (False, True)
        ]
        scores = torch.cat([answer.iou_scores[0, 0] for answer in answers]).tolist()
        masks = sampled(torch.cat([answer.pred_masks[0, 0] for answer in answers]))
        result[name] = masks | {"scores": [round(score, 5) for score in scores]}
    lines = [f"{json.dumps(name)}: {json.dumps(entry)}" for name, entry in result.items()]
    Path(sys.argv[2]).write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with torch.no_grad():
        main()
