import pytest
import torch
from safetensors.torch import save_file

# The tensors are tiny, so processes use the cores better than threads.
torch.set_num_threads(1)


def _write_shard(path, scene="colours", seed=0, edit=lambda tensors: None, **metadata):
    """Smooth colours under a still camera, with noise that falls with the layer's count. Gives the folder."""
    generator = torch.Generator().manual_seed(seed)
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
    edit(tensors)
    path.parent.mkdir(exist_ok=True)
    metadata |= {"formatVersion": "1", "scene": scene}
    save_file({name: tensor.contiguous() for name, tensor in tensors.items()}, path, metadata)
    return path.parent


@pytest.fixture(scope="session")
def write_shard():
    return _write_shard


@pytest.fixture
def shards(tmp_path):
    return _write_shard(tmp_path / "shards" / "a.safetensors")
