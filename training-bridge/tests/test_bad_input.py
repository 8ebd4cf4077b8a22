import re
import shutil

import pytest
import torch

from steadylight_training import train
from steadylight_training.checkpoint import restore
from steadylight_training.networks import build_networks
from steadylight_training.trainer import loop_trainer


def run(folder, *options):
    train.main([f"{folder}/shards", "-o", f"{folder}/run", "--steps", "1", "--batch", "1", *options])


@pytest.fixture(scope="module")
def original(tmp_path_factory, write_shard):
    folder = tmp_path_factory.mktemp("finished")
    write_shard(folder / "shards" / "a.safetensors")
    run(folder)
    return folder


@pytest.fixture
def finished(original, tmp_path):
    """A copy of a finished run and its shards."""
    return shutil.copytree(original, tmp_path / "copy")


def test_a_moved_run_resumes(finished):
    shutil.rmtree(finished / "run" / "model")
    run(finished)
    assert (finished / "run" / "model" / "model.json").exists()


@pytest.mark.parametrize(
    ("option", "before", "now"),
    [
        ("--batch", "1", "2"),
        ("--rate", "0.002", "0.001"),
        ("--seed", "0", "1"),
        ("--steps", "1", "2"),
        ("--sampling", "adaptive", "uniform"),
        ("--preset", "fast", "small"),
    ],
)
def test_a_resume_with_another_option_names_it(finished, option, before, now):
    with pytest.raises(ValueError, match=re.escape(f"another run, which had {option} {before}, not {now}. Repeat")):
        run(finished, option, now)


def test_a_resume_with_another_start_or_other_shards_is_refused(finished, write_shard):
    with pytest.raises(ValueError, match="--init none, not weights"):
        run(finished, "--init", f"{finished}/run/model")
    write_shard(finished / "shards" / "b.safetensors")
    with pytest.raises(ValueError, match=r"shards 1 .*, not 2"):
        run(finished)


def flip_a_weight(content):
    # The first weight of the file lies after the pickle and a few short records.
    at = content.index(b"/data/0") + 500
    return content[:at] + bytes([content[at] ^ 1]) + content[at + 1 :]


@pytest.mark.parametrize("damage", [lambda _: b"", lambda content: content[:-1000], flip_a_weight])
def test_a_damaged_checkpoint_is_named(finished, damage):
    path = finished / "run" / "checkpoint.pt"
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(ValueError, match=r"checkpoint\.pt is damaged"):
        run(finished)


def test_a_checkpoint_keeps_the_optimiser_fit_for_this_device(finished):
    path = finished / "run" / "checkpoint.pt"
    saved = torch.load(path)
    saved["state"]["adam"]["param_groups"][0] |= {"capturable": True, "fused": True}
    torch.save(saved, path)
    trainer = loop_trainer(build_networks("fast"), True, torch.device("cpu"))
    assert restore(trainer, path.read_bytes()) == 1
    assert not trainer.adam.param_groups[0]["capturable"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda tensors: [tensors.pop(name) for name in ("motion", "reference")], "it lacks motion, reference"),
        (lambda tensors: tensors.update(layers=tensors["layers"][:, :, :5]), "layers has the shape"),
        (lambda tensors: tensors["layers"][1, 2, 3, 4, 5].fill_(torch.inf), "layers holds NaN or infinity"),
    ],
)
def test_a_wrong_shard_is_named(shards, write_shard, edit, cause):
    write_shard(shards / "b.safetensors", edit=edit)
    with pytest.raises(ValueError, match=rf"b\.safetensors is damaged \({cause}"):
        run(shards.parent)


def test_a_cut_off_shard_is_named(shards):
    (shards / "b.safetensors").write_bytes((shards / "a.safetensors").read_bytes()[:-100])
    with pytest.raises(ValueError, match=r"b\.safetensors is damaged"):
        run(shards.parent)


def test_a_mistyped_folder_beside_a_good_one_is_named(shards, tmp_path):
    with pytest.raises(ValueError, match=r"no shards in .*typo\."):
        train.main([str(shards), f"{tmp_path}/typo", "-o", f"{tmp_path}/run", "--steps", "1"])


def test_a_missing_model_is_named_and_nothing_is_written(shards, tmp_path):
    with pytest.raises(ValueError, match=r"no model in .*nowhere\."):
        run(tmp_path, "--init", f"{tmp_path}/nowhere")
    assert not (tmp_path / "run").exists()


@pytest.mark.parametrize("name", ["model.json", "denoiser.onnx"])
def test_a_damaged_model_is_named(finished, name):
    path = finished / "run" / "model" / name
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ValueError, match=f"{name} is .*damaged"):
        run(finished, "--init", str(path.parent))


def test_a_diverged_run_stops_early(shards, monkeypatch):
    monkeypatch.setattr(train, "LOG_EVERY", 1)
    with pytest.raises(ValueError, match=r"diverged by step \d\. Lower --rate"):
        run(shards.parent, "--rate", "1e6", "--steps", "20")


@pytest.mark.parametrize("rate", ["0", "nan", "inf"])
def test_an_impossible_rate_is_refused(tmp_path, capsys, rate):
    with pytest.raises(SystemExit):
        run(tmp_path, "--rate", rate)
    assert f"--rate is {rate}" in capsys.readouterr().err
