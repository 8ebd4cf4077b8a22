"""Runs the trained comparisons over a suite's inputs, and writes frames for `steadylight bench quality --frames`."""

import argparse
import json
import sys
from pathlib import Path
from typing import NamedTuple

import torch
from torch import Tensor

from steadylight_training.budget import CAP
from steadylight_training.command import run_command
from steadylight_training.processes import ALONE

from .inputs import Clip, find_clips, read_frame
from .methods import METHODS, load_weights
from .player import Player

DEFAULT_ROWS = [*METHODS, "history@8"]
MAX_SPP = CAP / 4


class Row(NamedTuple):
    name: str
    method: str
    # None for the suite's.
    spp: float | None


def parse_row(name: str) -> Row:
    method, has_spp, spp = name.partition("@")
    if method not in METHODS:
        raise argparse.ArgumentTypeError(f"There is no method {method!r}. Choose from {', '.join(METHODS)}.")
    return Row(name, method, float(spp) if has_spp else None)


def main(arguments: list[str]) -> None:
    parser = argparse.ArgumentParser("python -m comparisons.render", description=__doc__)
    parser.add_argument("run", type=Path, help="the folder of `comparisons.train`")
    parser.add_argument("inputs", type=Path, help="the folder of `steadylight bench quality --write-inputs`")
    parser.add_argument("-o", "--out", type=Path, required=True, help="gets ROW/CLIP/0015.pfm and ROW/CLIP/cost.json")
    defaults = [parse_row(name) for name in DEFAULT_ROWS]
    parser.add_argument("--rows", nargs="+", type=parse_row, default=defaults, help="each is METHOD or METHOD@SPP")
    options = parser.parse_args(arguments)
    # A GPU would otherwise convolve with ten bits.
    torch.backends.cudnn.allow_tf32 = False

    clips = find_clips(options.inputs)
    budgets = [{row: _budget(row, clip) for row in options.rows} for clip in clips]
    faults, weights = [], {}
    for name in dict.fromkeys(row.method for row in options.rows):
        try:
            weights[name] = load_weights(options.run, name)
        except ValueError as error:
            faults.append(str(error))
    for clip, budget in zip(clips, budgets, strict=True):
        players = {row.name: _player(row, weights[row.method], budget[row]) for row in budget if row.method in weights}
        faults += _render_clip(clip, players, options.out)
    if faults:
        raise ValueError("\n".join([*faults, "All else was written."]))


def _budget(row: Row, clip: Clip) -> float:
    spp = clip.spp if row.spp is None else row.spp
    if not 1 <= spp <= MAX_SPP:
        raise ValueError(f"{row.name} would take {spp:g} spp on {clip.folder}. Give 1 to {MAX_SPP}.")
    return spp


def _player(row: Row, weights: dict[str, Tensor], spp: float) -> Player:
    method = METHODS[row.method]()
    method.model.to(ALONE.device).load_state_dict(weights)
    return Player(method, spp)


def _render_clip(clip: Clip, players: dict[str, Player], out: Path) -> list[str]:
    """Reads each frame once for all rows. Gives a message for each row that failed."""
    faults = []
    for index in range(max(clip.scored) + 1):
        is_scored = index in clip.scored
        due = {name: player for name, player in players.items() if is_scored or player.method.is_recurrent}
        if not due:
            continue
        frame = read_frame(clip, index, ALONE.device)
        for name, player in due.items():
            image = player.play(frame)
            if not image.isfinite().all():
                faults.append(f"{name} gave NaN or infinity in frame {index} of {clip.folder}. Train it again.")
                del players[name]
            elif is_scored:
                write_pfm(out / name / clip.folder.name / f"{index:04}.pfm", image)
    for name, player in players.items():
        cost = {"pathsPerPixel": player.paths_per_pixel}
        (out / name / clip.folder.name / "cost.json").write_text(json.dumps(cost) + "\n")
    paths = ", ".join(f"{name} {player.paths_per_pixel:.3f}" for name, player in players.items())
    print(f"{clip.folder.name}, paths a pixel: {paths}", file=sys.stderr)
    return faults


def write_pfm(path: Path, image: Tensor) -> None:
    """Rows go from the bottom up, and the negative scale means little-endian."""
    height, width, _ = image.shape
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(f"PF\n{width} {height}\n-1.0\n".encode() + image.flip(0).cpu().numpy().astype("<f4").tobytes())


if __name__ == "__main__":
    run_command(main, "Give fewer --rows, or smaller clips.", "Interrupted.")
