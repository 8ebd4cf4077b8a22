import json
import math

import pytest
import torch
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
from torch.utils.tensorboard import SummaryWriter

from steadylight_training import train
from steadylight_training.clips import load_dataset
from steadylight_training.networks import build_networks
from steadylight_training.validation import Rendered, Validation, clip_scores


@pytest.fixture
def held_out(tmp_path, write_shard):
    return write_shard(tmp_path / "held-out" / "b.safetensors", "other", seed=1)


def run(shards, out, *options):
    train.main([str(shards), "-o", str(out), "--batch", "1", "--steps", "3", *options])


def test_scores_and_pictures_are_recorded_and_training_is_unchanged(shards, held_out, tmp_path):
    run(shards, tmp_path / "plain")
    run(shards, tmp_path / "run", "--validation", str(held_out), "--validate-every", "2")
    for name in ("sampler.onnx", "denoiser.onnx"):
        assert (tmp_path / "plain" / "model" / name).read_bytes() == (tmp_path / "run" / "model" / name).read_bytes()

    record = json.loads((tmp_path / "run" / "model" / "model.json").read_text())["training"][0]["validation"]
    assert (record["clips"], record["scenes"]) == (3, ["other"])
    scores = record["scores"]
    assert list(scores) == ["1spp-adaptive", "4spp-adaptive", "8spp-adaptive", "4spp-even"]
    assert scores["1spp-adaptive"]["psnr"] < scores["8spp-adaptive"]["psnr"]
    assert scores["4spp-even"]["countSpread"] == 0 < scores["4spp-adaptive"]["countSpread"]

    events = EventAccumulator(str(tmp_path / "run" / "curves")).Reload()
    curve = events.Scalars("validation-psnr/4spp-even")
    assert [point.step for point in curve] == [0, 2, 3]
    assert curve[-1].value == pytest.approx(scores["4spp-even"]["psnr"], abs=1e-3)
    picture = events.Images("validation/4spp-adaptive")[-1]
    assert (picture.width, picture.height) == (4 * 32, 32)


def test_a_harmful_sampler_shows_and_scores_repeat(held_out, tmp_path):
    torch.manual_seed(0)
    networks = build_networks("fast")
    # One pixel in four gets all the spare samples.
    networks.sampler.layers[-2].bias.data[0] = 20
    validation = Validation(load_dataset([held_out], torch.device("cpu")), networks, adaptive=True)
    with SummaryWriter(tmp_path / "curves") as curves:
        first, second = (validation.report(curves, step)["scores"] for step in range(2))
    assert first == second
    assert first["4spp-adaptive"]["countSpread"] > 1
    assert first["4spp-adaptive"]["psnr"] < first["4spp-even"]["psnr"]


def test_scores_match_closed_forms():
    references = torch.ones(1, 2, 4, 4, 3)
    outputs = references * torch.tensor([1 / 3, 3])[:, None, None, None]
    counts = torch.full((1, 4, 4, 1), 4.0)
    scores = clip_scores(Rendered(outputs, outputs[:, -1], counts), references)
    dark, middle, bright = (1.055 * mapped ** (1 / 2.4) - 0.055 for mapped in (0.25, 0.5, 0.75))
    expected = {
        "psnr": -10 * math.log10((middle - dark) * (bright - middle)),
        "tpsnr": -20 * math.log10(bright - dark),
        "luminance": 5 / 3,
        "countSpread": 0,
    }
    assert {name: value.item() for name, value in scores.items()} == pytest.approx(expected, abs=1e-4)


def test_a_scene_in_both_splits_is_refused_by_name(shards, held_out, write_shard, tmp_path):
    write_shard(held_out / "c.safetensors", "colours", seed=2)
    with pytest.raises(ValueError, match=r"validation shards hold colours\."):
        run(shards, tmp_path / "run", "--validation", str(held_out))
