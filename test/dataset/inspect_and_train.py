"""Reads shards as training does, trains one step on them, and prints what it found: `SHARDS RUN`."""

import json
import sys
from pathlib import Path

import torch

from steadylight_training.clips import load_dataset
from steadylight_training.guides import Guides
from steadylight_training.train import main
from steadylight_training.warp import empty_memory, warp

clips = load_dataset([Path(sys.argv[1])], torch.device("cpu")).shards[0]
albedo, normal = clips.albedo.float(), clips.normal.float()
guides = Guides(albedo[:, 1], normal[:, 1], clips.motion[:, 1])
# Albedo and the normal's z both show where the edges are.
before, after = ((albedo + normal[..., 2:])[:, frame] for frame in (0, 1))
warped = warp(empty_memory(guides)._replace(color=before), guides, torch.ones(len(before), dtype=torch.bool))
valid = warped.cues[..., :1]
found = {
    "shape": list(clips.layers.shape),
    "layersOverReference": (clips.layers[:, -2:, 3:].float().mean() / clips.reference.float().mean()).item(),
    "warpedOverUnwarpedError": (((warped.color - after) * valid).norm() / ((before - after) * valid).norm()).item(),
    "normalTowardsCamera": normal[..., 2].mean().item(),
}
main([sys.argv[1], "-o", sys.argv[2], "--steps", "1", "--batch", "1"])
print(json.dumps(found))
