import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch


@pytest.fixture(scope="module")
def folder(tmp_path_factory, write_shard):
    """Where two CPU processes have run torchrun_worker.py."""
    folder = tmp_path_factory.mktemp("processes")
    for data, seeds in {"data": (0, 1), "other-first": (2, 1), "other-second": (0, 2), "infinite": (0, 1)}.items():
        for name, seed in zip("ab", seeds, strict=True):
            write_shard(folder / data / f"{name}.safetensors", name, seed)
    write_shard(folder / "infinite" / "b.safetensors", edit=lambda tensors: tensors["albedo"].fill_(torch.inf))
    write_shard(folder / "held-out" / "c.safetensors", "c")
    tests = Path(__file__).parent
    loopback = next(name for _, name in socket.if_nameindex() if name.startswith("lo"))
    environment = {"PYTHONPATH": str(tests.parent), "GLOO_SOCKET_IFNAME": loopback, "CUDA_VISIBLE_DEVICES": ""}
    torchrun = "-m torch.distributed.run --nproc-per-node 2 --rdzv-backend c10d --rdzv-endpoint 127.0.0.1:0"
    subprocess.run(
        [sys.executable, *torchrun.split(), "--local-addr", "127.0.0.1", tests / "torchrun_worker.py", folder],
        env=os.environ | environment,
        check=True,
        timeout=300,
    )
    return folder


@pytest.fixture(scope="module")
def seen(folder):
    return [torch.load(folder / f"seen-{rank}.pt") for rank in range(2)]


def test_processes_draw_their_own_batches_and_keep_equal_weights(seen):
    for first, second in zip(seen[0]["whole"], seen[1]["whole"], strict=True):
        assert first["exposure"] != second["exposure"]
        assert torch.equal(first["weights"], second["weights"])
    assert not torch.equal(*(step["weights"] for step in seen[0]["whole"]))


@pytest.mark.parametrize(("data", "other_rank"), [("other-first", 1), ("other-second", 0)])
def test_each_processes_shard_reaches_the_others_weights(seen, data, other_rank):
    assert not torch.equal(seen[other_rank][data][0]["weights"], seen[other_rank]["whole"][0]["weights"])


def test_gradients_are_averaged(seen):
    for process in seen:
        assert torch.equal(process["mean"], torch.arange(54.0).view(3, 2, 3, 3) + 5)


def test_an_interrupted_run_resumes_to_the_same_weights(seen):
    for process in seen:
        assert len(process["resumed"]) == 2
        assert torch.equal(process["resumed"][-1]["weights"], process["whole"][-1]["weights"])


def test_only_the_first_process_writes_and_its_card_covers_all_shards(folder):
    assert not (folder / "rank-1").exists()
    (record,) = json.loads((folder / "rank-0" / "whole" / "model" / "model.json").read_text())["training"]
    assert (record["processes"], record["data"]) == (2, {"clips": 6, "scenes": ["a", "b"]})
    assert record["validation"]["scenes"] == ["c"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("infinite", "b.safetensors is damaged"),
        ("few", "2 processes need a shard each, and there are 1"),
        ("unlike", "Processes 0 and 1 differ: --seed 0, not 1"),
    ],
)
def test_bad_input_to_any_process_stops_both_with_one_message(seen, name, message):
    assert message in seen[0][name]
    assert seen[1][name] == "1"
