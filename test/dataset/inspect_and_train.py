"""Reads shards as training does, trains one step on them, and prints what it found: `SHARDS RUN`."""

import json
import sys
from pathlib import Path

import torch

from steadylight_training.clips import load_dataset
from steadylight_training.guides import Guides
from steadylight_training.train import main
from steadylight_training.warp import empty_memory, warp

shards = load_dataset([Path(sys.argv[1])], torch.device("cpu")).shards
clips, outside = (shard.clips for shard in shards)
albedo, normal = clips.albedo.float(), clips.normal.float()
# From each clip's last frame to the next one's first.
guides = Guides(albedo[1:, 0], normal[1:, 0], clips.motion[1:, 0])
# Albedo and the normal's z both show where the edges are.
edges = albedo + normal[..., 2:]
before, after = edges[:-1, -1], edges[1:, 0]
warped = warp(
    empty_memory(guides)._replace(color=before),
    guides,
    torch.ones(len(before), dtype=torch.bool),
)
valid = warped.cues[..., :1]
found = {
    "kinds": [[shard.is_continuous, shard.is_outside] for shard in shards],
    "hasBlendedNormals": [
        (part.normal.float().norm(dim=-1) - 0.5).abs().lt(0.48).any().item() for part in (clips, outside)
    ],
    "shape": list(clips.layers.shape),
    "layersOverReference": (clips.layers[:, -2:, 3:].float().mean() / clips.reference.float().mean()).item(),
    "warpedOverUnwarpedError": (((warped.color - after) * valid).norm() / ((before - after) * valid).norm()).item(),
    "shareFacingAway": normal[..., 2].lt(-0.1).float().mean().item(),
}
main([sys.argv[1], "-o", sys.argv[2], "--steps", "1", "--batch", "1"])
print(json.dumps(found))
