"""That each method learns, and what makes the two rivals fair."""

import pytest
import torch

from comparisons.autoencoder import RecurrentAutoencoder
from comparisons.dasr import Dasr
from comparisons.learner import Learner
from comparisons.methods import METHODS
from steadylight_training.batches import draw_batch
from steadylight_training.budget import LAYER_COUNTS
from steadylight_training.checkpoint import Checkpoint
from steadylight_training.clips import load_dataset
from steadylight_training.guides import Guides
from steadylight_training.warp import empty_memory

CPU = torch.device("cpu")


def dasr_logits(dasr, guides, layers):
    with dasr.playing(layers[None], torch.ones(len(layers))):
        frame = dasr.prepare(empty_memory(guides), guides, torch.zeros(len(layers), dtype=torch.bool))
        return dasr.logits(frame, torch.full((len(layers),), 4.0))


@pytest.mark.parametrize("name", METHODS)
def test_the_loss_falls(name, shards, tmp_path):
    batch = draw_batch(load_dataset([shards], CPU), 1, "", 0)
    torch.manual_seed(0)
    learner = Learner(METHODS[name](), Checkpoint(tmp_path / "new.pt", {}), 3, CPU)
    losses = []
    for _ in range(12):
        torch.manual_seed(0)
        learner.step(batch, 3e-3, 1)
        losses.append(learner.trainer.losses()["spatial"])
    assert losses[-1] < 0.96 * losses[0]


@pytest.mark.parametrize("spp", [1.0, 1.5, 4.0, 15.0])
def test_dasr_counts_its_pilot_once_and_within_its_budget(spp):
    torch.manual_seed(0)
    dasr = Dasr()
    expected = dasr.expected_counts(2 * torch.randn(1, 128, 128, 1), torch.tensor([spp]))
    # Red tells how often the pilot was summed, and green how many other samples were.
    layers = torch.zeros(1, 128, 128, len(LAYER_COUNTS), 3)
    layers[..., 0, 0] = layers[..., 1:, 1] = 1
    radiance, counts = dasr.trace(expected, layers, torch.rand_like(expected))
    pilots, others, _ = (radiance * counts).split(1, -1)
    assert torch.allclose(pilots, torch.ones_like(counts))
    assert torch.allclose(others, counts - 1)
    assert counts.mean().item() == pytest.approx(spp, rel=0.01)


def test_the_sampler_of_dasr_sees_the_pilot_and_no_other_sample():
    torch.manual_seed(0)
    dasr, guides = Dasr(), Guides(*(torch.rand(1, 32, 32, channels) for channels in (3, 3, 4)))
    layers = torch.rand(1, 32, 32, len(LAYER_COUNTS), 3)
    is_pilot = (torch.arange(len(LAYER_COUNTS)) == 0)[:, None]
    logits = dasr_logits(dasr, guides, layers)
    assert torch.equal(dasr_logits(dasr, guides, layers * is_pilot), logits)
    assert not torch.equal(dasr_logits(dasr, guides, layers * ~is_pilot), logits)


def test_dasr_learns_to_put_samples_where_the_noise_is(shards, tmp_path):
    dataset = load_dataset([shards], CPU)
    clips = dataset.shards[0].clips
    # The left half is free of noise, and its depth tells it apart.
    clips.layers[..., :16, :] = clips.reference[:, :1, None, :, :16]
    clips.motion[..., :16, 2:] = 4
    torch.manual_seed(0)
    dasr = Dasr()
    learner = Learner(dasr, Checkpoint(tmp_path / "dasr.pt", {}), 2, CPU)
    for step in range(60):
        learner.step(draw_batch(dataset, 2, "", step), 2e-3, 1)
    guides = Guides(clips.albedo[:, 0].float(), clips.normal[:, 0].float(), clips.motion[:, 0])
    logits = dasr_logits(dasr, guides, clips.layers[:, 0].movedim(1, -2))
    counts = dasr.expected_counts(logits, torch.full((3,), 4.0))
    assert counts[:, :, 16:].mean() > 1.5 * counts[:, :, :16].mean()


@torch.no_grad()
def test_padding_changes_no_result_of_the_autoencoder():
    def two_frames(multiple):
        torch.manual_seed(0)
        network = RecurrentAutoencoder(24, multiple)
        features = torch.rand(2, 1, 24, 32, 32)
        _, state = network(features[0], network.empty_state(features[0], torch.float32), torch.tensor([False]))
        return network(features[1], state, torch.tensor([True]))

    (color, state), (padded_color, padded_state) = two_frames(1), two_frames(8)
    assert [image.shape[1] for image in state] == [32, 43, 57, 76, 101, 101]
    assert [image.shape[1] for image in padded_state] == [32, 48, 64, 80, 104, 104]
    torch.testing.assert_close(padded_color, color)
