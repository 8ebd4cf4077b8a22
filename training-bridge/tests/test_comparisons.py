"""The two commands, on one short run that the tests share."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.torch import load_file, save_file

from comparisons import render, train
from comparisons.autoencoder import WIDTHS
from comparisons.dasr import Dasr
from comparisons.direct import Direct
from comparisons.learner import Learner
from comparisons.methods import METHODS, load_weights

SINGLE_FRAME = ("direct", "kernels", "dasr")
HEIGHT, WIDTH = 27, 31


def run(shards, out, steps, *options):
    train.main([str(shards), "-o", str(out), "--batch", "1", "--steps", str(steps), *options])
    return out


def write_inputs(folder, shard, frames=(0, 1, 2, 3), exposures=(1, 1, 1, 1), cuts=(0,)):
    """The shard's first clip, cropped to an odd size. Its last frame is scored."""
    tensors = load_file(shard)
    (folder / "clip").mkdir(parents=True)
    for index, (frame, exposure) in enumerate(zip(frames, exposures, strict=True)):
        images = {
            name: tensors[name][:1, frame : frame + 1, ..., :HEIGHT, :WIDTH, :].contiguous()
            for name in ("layers", "albedo", "normal", "motion")
        }
        images["layers"] = images["layers"] * exposure
        facts = {"exposure": torch.tensor([[float(exposure)]]), "cut": torch.tensor([[float(index in cuts)]])}
        view = {"viewFromWorld": torch.eye(4)[None, None]}
        save_file(images | facts | view, folder / "clip" / f"{index:04}.safetensors")
    (folder / "clip" / "clip.json").write_text(json.dumps({"formatVersion": 1, "spp": 4, "scored": [3]}))
    return folder


def rendered(run_folder, inputs, out, *rows):
    render.main([str(run_folder), str(inputs), "-o", str(out), *(["--rows", *rows] if rows else [])])
    images = {}
    for path in out.glob("*/clip/0003.pfm"):
        kind, size, scale, pixels = path.read_bytes().split(b"\n", 3)
        assert (kind, size, scale) == (b"PF", b"%d %d" % (WIDTH, HEIGHT), b"-1.0")
        images[path.parts[-3]] = np.frombuffer(pixels, "<f4").reshape(HEIGHT, WIDTH, 3)[::-1]
    return images


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("comparisons")


@pytest.fixture(scope="module")
def data(root, write_shard):
    return write_shard(root / "data" / "a.safetensors", continuous="true")


@pytest.fixture(scope="module")
def unseen(root, write_shard):
    return write_shard(root / "unseen" / "a.safetensors", seed=1) / "a.safetensors"


@pytest.fixture(scope="module")
def inputs(root, unseen):
    return write_inputs(root / "inputs", unseen)


@pytest.fixture(scope="module")
def trained(root, data):
    return run(data, root / "trained", 3, "--rate", "5e-4")


@pytest.fixture(scope="module")
def frames(root, trained, inputs):
    return rendered(trained, inputs, root / "frames")


@pytest.fixture(scope="module")
def truth(unseen):
    return load_file(unseen)["reference"][0, -1, :HEIGHT, :WIDTH, :3].float().numpy()


def test_each_method_gives_a_frame_near_the_truth(frames, truth):
    # The four samples alone are off by about 0.12.
    for name, image in frames.items():
        assert np.abs(image - truth).mean() < 0.04, name


def test_each_row_reports_the_paths_that_it_used(root, frames):
    assert set(frames) == {*METHODS, "history@8"}
    for name in frames:
        paths = json.loads((root / "frames" / name / "clip" / "cost.json").read_text())["pathsPerPixel"]
        assert paths == pytest.approx(8 if name == "history@8" else 4, rel=0.03), name
        assert (paths % 4 != 0) == (name in ("adaptive", "dasr")), name


def test_only_recurrent_methods_see_earlier_frames_and_none_sees_past_a_cut(trained, unseen, frames, tmp_path):
    def render_clip(name, **clip):
        return rendered(trained, write_inputs(tmp_path / name, unseen, **clip), tmp_path / f"{name}-out", *METHODS)

    other_past = render_clip("other", frames=(2, 0, 1, 3))
    cut, other_cut = render_clip("cut", cuts=(0, 3)), render_clip("other-cut", frames=(2, 0, 1, 3), cuts=(0, 3))
    for name in METHODS:
        assert np.array_equal(other_past[name], frames[name]) == (name in SINGLE_FRAME), name
        assert np.array_equal(cut[name], other_cut[name]), name


def test_frames_have_no_exposure_and_history_follows_its_changes(trained, unseen, truth, tmp_path):
    inputs = write_inputs(tmp_path / "inputs", unseen, exposures=(0.5, 0.5, 0.5, 2))
    for name, image in rendered(trained, inputs, tmp_path / "frames").items():
        assert image.mean() == pytest.approx(truth.mean(), rel=0.1), name


def test_the_padding_of_the_autoencoder_stays_zero(trained):
    weight = load_weights(trained, "rae")["0.encoder.1.layers.2.convolution.weight"]
    assert weight.count_nonzero() == weight[: WIDTHS[1], : WIDTHS[1]].count_nonzero() == 9 * WIDTHS[1] ** 2


def test_methods_resume_at_their_own_steps_to_the_weights_of_an_unbroken_run(data, tmp_path, monkeypatch):
    whole = run(data, tmp_path / "whole", 6, "--methods", "dasr", "rae")
    step = Learner.step

    def stop_in_the_sixth(learner, *arguments):
        if learner.steps_done == 5:
            raise KeyboardInterrupt
        step(learner, *arguments)

    with monkeypatch.context() as patches, pytest.raises(KeyboardInterrupt):
        patches.setattr("steadylight_training.train.CHECKPOINT_SECONDS", 0)
        patches.setattr(Learner, "step", stop_in_the_sixth)
        run(data, tmp_path / "broken", 6, "--methods", "rae")
    with pytest.raises(ValueError, match="4 of its 6 steps"):
        load_weights(tmp_path / "broken", "rae")
    with pytest.raises(ValueError, match="--frames 4, not 3"):
        run(data, tmp_path / "broken", 6, "--methods", "rae", "--frames", "3")
    broken = run(data, tmp_path / "broken", 6, "--methods", "dasr", "rae")
    for name in ("dasr", "rae"):
        torch.testing.assert_close(load_weights(broken, name), load_weights(whole, name), rtol=0, atol=0)


def test_a_failed_and_a_diverged_method_do_not_stop_another(data, inputs, tmp_path, monkeypatch, capsys):
    predict = Direct._predict
    monkeypatch.setattr(train, "LOG_EVERY", 1)
    monkeypatch.setattr(Dasr, "logits", lambda *arguments: 1 / 0)
    monkeypatch.setattr(Direct, "_predict", lambda *arguments: [head * torch.nan for head in predict(*arguments)])
    with pytest.raises(ValueError, match="failed for dasr, direct"):
        run(data, tmp_path / "run", 4, "--methods", "dasr", "direct", "history", "--frames", "3")
    assert "It has diverged" in capsys.readouterr().err
    with pytest.raises(ValueError, match=r"no .*dasr\.pt"):
        rendered(tmp_path / "run", inputs, tmp_path / "frames", "dasr", "history")
    assert [path.parts[-3] for path in tmp_path.glob("frames/*/*/*.pfm")] == ["history"]


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("0002.safetensors", None, r"0002\.safetensors is missing or damaged"),
        ("0002.safetensors", "cut off", r"0002\.safetensors is missing or damaged"),
        ("clip.json", None, "no clips in"),
        ("clip.json", '{"formatVersion": 1}', r"clip\.json is damaged"),
        ("clip.json", '{"formatVersion": 2}', "version 2, and this code reads 1"),
        ("clip.json", '{"formatVersion": 1, "spp": 64, "scored": [3]}', "64 spp"),
    ],
)
def test_bad_inputs_are_named(trained, inputs, tmp_path, file, content, message):
    path = shutil.copytree(inputs, tmp_path / "inputs") / "clip" / file
    path.unlink() if content is None else path.write_text(content)
    with pytest.raises(ValueError, match=message):
        rendered(trained, tmp_path / "inputs", tmp_path / "frames", "history")
