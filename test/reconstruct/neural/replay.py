"""Replays recorded frames through the training bridge: `replay.py MODEL FRAMES.json`."""

import json
import sys
from pathlib import Path

import torch

from steadylight_training.export import load_model
from steadylight_training.guides import Guides
from steadylight_training.recurrent import Loop
from steadylight_training.warp import empty_memory

torch.set_grad_enabled(False)
loop = Loop(load_model(sys.argv[1])[0])
memory, previous_exposure, results = None, 1.0, []
for frame in json.loads(Path(sys.argv[2]).read_text()):
    albedo, normal, motion, radiance, counts = (
        torch.tensor([frame[name]], dtype=torch.float32)
        for name in ("albedo", "normal", "motion", "radiance", "counts")
    )
    guides = Guides(albedo[..., :3], normal[..., :3], motion)
    has_history = torch.tensor([memory is not None and not frame["cut"]])
    prepared = loop.prepare(memory or empty_memory(guides), guides, has_history)
    spp = torch.tensor([float(frame["spp"])])
    expected = loop.expected_counts(loop.logits(prepared, spp), spp)
    # Training holds exposure fixed within a clip; the runtime rescales its history as the exposure adapts.
    exposure = frame["exposure"]
    warped = prepared.warped._replace(color=prepared.warped.color * exposure / previous_exposure)
    counts = counts[..., None]
    memory, _ = loop.reconstruct(prepared._replace(warped=warped), radiance[..., :3] * exposure * (counts > 0), counts)
    previous_exposure = exposure
    results.append({"counts": expected.flatten().tolist(), "image": (memory.color / exposure).flatten().tolist()})
print(json.dumps(results))
