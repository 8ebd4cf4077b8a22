"""Renders small scenes in Steadylight and in Mitsuba 3, and fails unless they converge to the same images."""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import mitsuba as mi
import numpy as np

from description import Floats, Scene, Textured
from scenes import SCENES
from to_gltf import texture_name, write_gltf
from to_mitsuba import PANORAMA_NAME, load_in_mitsuba

WIDTH, HEIGHT = 48, 36
SAMPLES_PER_FRAME = 32
# The second render has this many times the samples, so differences that are all noise fall to a quarter.
SAMPLE_RATIO = 16
LEAST_FALL = 3.0
MEAN_TOLERANCE = 0.01


@dataclass(frozen=True)
class Comparison:
    # Of the colour channel that is furthest off.
    mean_error: float
    # RMS differences over the mean radiance.
    coarse_difference: float
    fine_difference: float
    adapter: str

    @property
    def fall(self) -> float:
        return self.coarse_difference / self.fine_difference

    @property
    def agrees(self) -> bool:
        return abs(self.mean_error) <= MEAN_TOLERANCE and self.fall >= LEAST_FALL


def write_images(scene: Scene, folder: Path) -> None:
    if scene.panorama is not None:
        mi.Bitmap(scene.panorama.astype(np.float32)).write(str(folder / PANORAMA_NAME))
    for i, shape in enumerate(scene.shapes):
        if isinstance(shape.material, Textured):
            mi.Bitmap(shape.material.texels).write(str(folder / texture_name(i)))


def render_in_steadylight(cli: Path, scene: Scene, gltf: Path, spp: int) -> tuple[Floats, str]:
    """The image, and the adapter that made it."""
    output = gltf.with_name(f"steadylight-{spp}.pfm")
    options = {
        "output": output,
        "method": "accumulate",
        "size": f"{WIDTH}x{HEIGHT}",
        "spp": SAMPLES_PER_FRAME,
        "frames": spp // SAMPLES_PER_FRAME,
        "seed": spp,
        "bounces": scene.bounces,
        "env": "none" if scene.panorama is None else gltf.with_name(PANORAMA_NAME),
        "look-from": ",".join(map(str, scene.look_from)),
        "look-at": ",".join(map(str, scene.look_at)),
        "fov": scene.fov_degrees,
    }
    flags = [f"--{name}={value}" for name, value in options.items()]
    run = subprocess.run(["node", cli, "render", gltf, "--json", *flags], capture_output=True, text=True, check=False)
    if run.returncode != 0:
        sys.exit(f"Steadylight could not render {gltf}. Has `npm run build` been run?\n{run.stderr}")
    return np.array(mi.Bitmap(str(output)), dtype=np.float64), json.loads(run.stdout)["adapter"]


def compare(cli: Path, scene: Scene, folder: Path, coarse_spp: int) -> Comparison:
    folder.mkdir(parents=True, exist_ok=True)
    write_images(scene, folder)
    write_gltf(scene, folder / "scene.gltf")
    oracle = load_in_mitsuba(scene, folder, WIDTH, HEIGHT)
    differences = []
    for spp in (coarse_spp, SAMPLE_RATIO * coarse_spp):
        ours, adapter = render_in_steadylight(cli, scene, folder / "scene.gltf", spp)
        theirs = np.array(mi.render(oracle, spp=spp, seed=spp), dtype=np.float64)
        mi.Bitmap(theirs.astype(np.float32)).write(str(folder / f"mitsuba-{spp}.pfm"))
        differences.append(float(np.sqrt(np.mean((ours - theirs) ** 2)) / theirs.mean()))
    errors = ours.mean(axis=(0, 1)) / theirs.mean(axis=(0, 1)) - 1
    return Comparison(float(max(errors, key=abs)), differences[0], differences[1], adapter)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scene", action="append", choices=SCENES, help="only this scene; may be repeated")
    parser.add_argument("--spp", type=int, default=128, choices=[32, 128, 512, 2048], help="of the first render")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the scenes and images here")
    parser.add_argument("--cli", type=Path, default=Path(__file__).resolve().parents[2] / "dist" / "cli.js")
    args = parser.parse_args()
    mi.set_variant("scalar_rgb")

    print(f"| Scene | Mean radiance | RMS at {args.spp} spp | At {SAMPLE_RATIO * args.spp} spp | Fall | Agrees |")
    print("|---|---|---|---|---|---|")
    results = []
    with tempfile.TemporaryDirectory() as temporary:
        for name in args.scene or SCENES:
            result = compare(args.cli, SCENES[name], (args.keep or Path(temporary)) / name, args.spp)
            results.append(result)
            figures = f"{result.mean_error:+.2%} | {result.coarse_difference:.2%} | {result.fine_difference:.2%}"
            print(f"| {name} | {figures} | {result.fall:.1f}x | {'yes' if result.agrees else 'NO'} |", flush=True)
    print(f"\n{WIDTH}x{HEIGHT}, Mitsuba {mi.__version__}, Steadylight on {results[0].adapter}")
    return 0 if all(result.agrees for result in results) else 1


if __name__ == "__main__":
    sys.exit(main())
