import json

import numpy as np
import onnx
import pytest
import torch
from onnx.reference import ReferenceEvaluator
from torch import nn

from steadylight_training.export import export_model, load_model
from steadylight_training.networks import PRESETS, build_networks
from steadylight_training.onnx_graph import to_onnx

FILES = ["denoiser.onnx", "model.json", "sampler.onnx"]


@pytest.mark.parametrize("preset", PRESETS)
def test_shapes_and_gradients(preset):
    networks = build_networks(preset)
    outputs = [networks.sampler(torch.randn(2, 16, 32, 64)), *networks.denoiser(torch.randn(2, 24, 32, 64))]
    assert [output.shape for output in outputs] == [(2, 1, 32, 64), (2, 55, 32, 64), (2, 26, 16, 32), (2, 26, 8, 16)]
    assert all(0.01 < output.std() < 0.5 for output in outputs)
    sum(output.square().mean() for output in outputs).backward()
    assert all(values.grad.any() for values in networks.parameters())


@pytest.mark.parametrize("preset", PRESETS)
def test_reload_gives_the_weights_in_f16(preset, tmp_path):
    networks = build_networks(preset).to(memory_format=torch.channels_last)
    for values in networks.parameters():
        nn.init.normal_(values)
    export_model(networks, tmp_path, {"steps": 7, "preset": "stale"})
    loaded, card = load_model(tmp_path)
    assert list(card.items()) == [("formatVersion", 1), ("featureVersion", 1), ("preset", preset), ("steps", 7)]
    assert sorted(path.name for path in tmp_path.iterdir()) == FILES
    expected = {name: values.half().float() for name, values in networks.state_dict().items()}
    torch.testing.assert_close(loaded.state_dict(), expected, rtol=0, atol=0)


def test_onnx_reference_runtime_agrees_with_pytorch():
    denoiser = build_networks("fast").denoiser
    model = to_onnx(denoiser, 24, ["full", "half", "quarter"])
    onnx.checker.check_model(model, full_check=True)
    features = torch.randn(1, 24, 32, 32).half()
    outputs = ReferenceEvaluator(model).run(None, {"features": features.numpy()})
    for actual, expected in zip(outputs, denoiser(features.float()), strict=True):
        np.testing.assert_allclose(actual, expected.detach().numpy(), atol=5e-3)


@pytest.mark.parametrize("weight", [float("nan"), 1e6])
def test_a_refused_export_keeps_the_earlier_model(weight, tmp_path):
    export_model(build_networks("fast"), tmp_path, {})
    before = {name: (tmp_path / name).read_bytes() for name in FILES}
    diverged = build_networks("fast")
    nn.init.constant_(diverged.denoiser.half_head.bias, weight)
    with pytest.raises(ValueError, match=r"half_head\.bias"):
        export_model(diverged, tmp_path, {})
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_another_version_is_refused(tmp_path):
    (tmp_path / "model.json").write_text(json.dumps({"formatVersion": 1, "featureVersion": 2}))
    with pytest.raises(ValueError, match="featureVersion 2, and this code reads 1"):
        load_model(tmp_path)


def test_an_unknown_preset_or_layer_is_named():
    with pytest.raises(ValueError, match="'huge'"):
        build_networks("huge")
    with pytest.raises(ValueError, match="Tanh"):
        to_onnx(nn.Sequential(nn.Tanh()), 4, ["result"])
