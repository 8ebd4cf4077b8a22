import pytest
import torch

from steadylight_training import batches
from steadylight_training.batches import EPISODE_STEPS, draw_batch
from steadylight_training.clips import load_dataset
from steadylight_training.networks import build_networks
from steadylight_training.recurrent import Loop
from steadylight_training.unroll import Unroll


@pytest.fixture
def dataset_of(write_shard, tmp_path):
    def number_the_clips(tensors):
        tensors["albedo"] = torch.arange(3.0).view(3, 1, 1, 1, 1).expand(tensors["albedo"].shape).half() / 4
        tensors["normal"] = tensors["normal"].roll(-1, -1)

    def load(**metadata):
        folder = write_shard(tmp_path / "shards" / "a.safetensors", edit=number_the_clips, **metadata)
        return load_dataset([folder], torch.device("cpu"))

    return load


def test_a_continuous_shard_plays_in_order_under_one_budget(dataset_of):
    dataset = dataset_of(continuous="true")
    drawn = [draw_batch(dataset, 2, "", step) for step in range(EPISODE_STEPS + 1)]
    assert [4 * batch.albedo[0, 0, 0, 0, 0].item() for batch in drawn] == [0, 1, 2, 0, 0]
    assert [batch.has_history[0].tolist() for batch in drawn] == [[x] * 2 for x in (False, True, True, False, False)]
    assert torch.equal(drawn[0].spp, drawn[2].spp)
    assert not torch.equal(drawn[0].spp, drawn[EPISODE_STEPS].spp)


def test_separate_clips_start_without_history(dataset_of):
    dataset = dataset_of()
    assert not any(draw_batch(dataset, 16, "", step).has_history[0].any() for step in range(EPISODE_STEPS))


def test_outside_clips_mostly_have_even_counts(dataset_of):
    assert draw_batch(dataset_of(outside="true"), 100, "", 0).adapts.mean() < 0.5
    assert draw_batch(dataset_of(), 100, "", 0).adapts.mean() > 0.8


@pytest.mark.parametrize("guide", ["albedo", "normal", "depth", "motion"])
def test_a_lacking_guide_is_what_the_denoise_command_gives(dataset_of, guide, monkeypatch):
    monkeypatch.setattr(batches, "draw_lacking", lambda _: (guide,))

    def blank(batch):
        found = {
            "albedo": batch.albedo == 1,
            "normal": batch.normal == torch.tensor([0, 0, 1]),
            "depth": batch.motion[..., 2:] == 1,
            "motion": ~batch.has_history,
        }
        return [name for name, matches in found.items() if matches.all()]

    dataset = dataset_of(outside="true", continuous="true")
    stored = [image.clone() for image in dataset.shards[0].clips]
    assert blank(draw_batch(dataset, 4, "", 1)) == [guide]
    assert all(torch.equal(*pair) for pair in zip(stored, dataset.shards[0].clips, strict=True))
    assert blank(draw_batch(dataset_of(), 4, "", 1)) == []


def test_a_change_of_light_reaches_samples_and_references_alike(dataset_of, monkeypatch):
    monkeypatch.setattr(batches, "RELIGHT_CHANCE", 1)
    batch = draw_batch(dataset_of(), 16, "", 0)
    cleanest = batch.layers[..., -1, :].float()
    assert (cleanest[-2:] / batch.reference - 1).abs().max() < 0.2
    assert ((cleanest[-1] / cleanest[0]).log2().abs().amax((1, 2, 3)) > 0.6).float().mean() > 0.5


@pytest.mark.parametrize("continuous", ["true", "false"])
def test_state_is_carried_only_into_a_clip_that_goes_on(dataset_of, continuous, monkeypatch):
    monkeypatch.setattr(batches, "CUT_CHANCES", ())
    dataset, loop = dataset_of(continuous=continuous), Loop(build_networks("fast"))

    def last_loss(*steps):
        unroll = Unroll(loop, adaptive=False)
        for step in steps:
            torch.manual_seed(step)
            loss = unroll(draw_batch(dataset, 1, "", step), torch.ones(()))["loss"]
        return loss

    assert torch.equal(last_loss(0, 1), last_loss(1)) == (continuous == "false")
