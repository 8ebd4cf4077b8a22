import pytest
import torch
from safetensors.torch import save_file


@pytest.fixture
def shards(tmp_path):
    """A folder with one shard: smooth colours under a still camera, with noise that falls with the layer's count."""
    generator = torch.Generator().manual_seed(0)
    clips, frames, side = 3, 4, 32
    truth = torch.nn.functional.interpolate(torch.rand(clips, 4, 3, 3, generator=generator), side, mode="bilinear")
    truth = truth.permute(0, 2, 3, 1)[:, None].expand(-1, frames, -1, -1, -1)
    deviation = (2.0 ** torch.arange(6)).rsqrt()[:, None, None, None]
    noise = deviation * (2 * torch.rand(clips, frames, 6, side, side, 4, generator=generator) - 1)
    tensors = {
        "layers": (truth[:, :, None] * (1 + noise)).half(),
        "reference": truth[:, -2:].half(),
        "albedo": torch.full(truth.shape, 0.5).half(),
        "normal": torch.tensor([0.0, 0, 1, 0]).expand(truth.shape).half(),
        "motion": torch.tensor([0.0, 0, 2, 2]).expand(truth.shape),
        "viewFromWorld": torch.eye(4).expand(clips, frames, 4, 4),
    }
    folder = tmp_path / "shards"
    folder.mkdir()
    metadata = {"formatVersion": "1", "scene": "colours"}
    save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, folder / "a.safetensors", metadata)
    return folder
