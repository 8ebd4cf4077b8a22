"""Builds a scene in Mitsuba."""

from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np

from description import BLACK, Diffuse, Floats, Glass, Light, Mirror, Scene, Shape, Textured, Triple
from to_gltf import texture_name

type Plugin = dict[str, Any]

PANORAMA_NAME = "panorama.exr"


def load_in_mitsuba(scene: Scene, folder: Path, width: int, height: int) -> Any:
    """Reads the same texture and panorama files from `folder` as Steadylight does."""
    has_glass = any(isinstance(shape.material, Glass) for shape in scene.shapes)
    plugins: Plugin = {
        "type": "scene",
        # Mitsuba counts a path's segments, one more than its scattering events.
        "integrator": {"type": "volpathmis" if has_glass else "path", "max_depth": scene.bounces + 1},
        "sensor": {
            "type": "perspective",
            "fov": scene.fov_degrees,
            "fov_axis": "y",
            "to_world": _looking(scene.look_from, scene.look_at),
            "film": {"type": "hdrfilm", "width": width, "height": height, "rfilter": {"type": "box"}},
        },
        **{f"shape-{i}": _shape(shape, folder, i) for i, shape in enumerate(scene.shapes)},
        **{f"light-{i}": _light(light) for i, light in enumerate(scene.lights)},
    }
    if scene.panorama is not None:
        # Mitsuba's panoramas have +z at the centre.
        half_turn = mi.ScalarTransform4f().rotate([0, 1, 0], 180)
        plugins["sky"] = {"type": "envmap", "filename": str(folder / PANORAMA_NAME), "to_world": half_turn}
    return mi.load_dict(plugins)


def _looking(origin: Triple, target: Triple) -> Any:
    return mi.ScalarTransform4f().look_at(origin, target, [0, 1, 0])


def _rgb(value: Triple) -> Plugin:
    return {"type": "rgb", "value": value}


def _two_sided(bsdf: Plugin) -> Plugin:
    return {"type": "twosided", "bsdf": bsdf}


def _shape(shape: Shape, folder: Path, index: int) -> Plugin:
    path = folder / f"shape-{index}.obj"
    _write_obj(shape.corners, path)
    plugin: Plugin = {"type": "obj", "filename": str(path), "face_normals": True, "flip_tex_coords": False}
    match shape.material:
        case Diffuse(color, emission):
            plugin["bsdf"] = _two_sided({"type": "diffuse", "reflectance": _rgb(color)})
            if emission != BLACK:
                plugin["emitter"] = {"type": "area", "radiance": _rgb(emission)}
        case Textured():
            image = {"type": "bitmap", "filename": str(folder / texture_name(index))}
            plugin["bsdf"] = _two_sided({"type": "diffuse", "reflectance": image})
        case Mirror():
            plugin["bsdf"] = _two_sided({"type": "conductor", "material": "none"})
        case Glass(ior, color, distance):
            plugin["bsdf"] = {"type": "dielectric", "int_ior": ior, "ext_ior": 1.0}
            absorption = -np.log(color) / distance
            # Mitsuba takes a colour here only up to 1.
            extinction = {"sigma_t": _rgb(tuple(absorption / absorption.max())), "scale": absorption.max()}
            plugin["interior"] = {"type": "homogeneous", "albedo": 0.0, **extinction}
    return plugin


def _write_obj(corners: Floats, path: Path) -> None:
    vertices = [f"v {x} {y} {z}\nvt {u} {v}" for x, y, z, u, v in corners]
    faces = [f"f {i}/{i} {i + 1}/{i + 1} {i + 2}/{i + 2}" for i in range(1, len(corners), 3)]
    path.write_text("\n".join([*vertices, *faces, ""]))


def _light(light: Light) -> Plugin:
    placed = {"type": light.kind, "to_world": _looking(light.position, light.target)}
    if light.kind == "directional":
        return {**placed, "irradiance": _rgb(light.intensity)}
    if light.kind == "point":
        return {**placed, "intensity": _rgb(light.intensity)}
    # Mitsuba's own falloff is linear in the angle, so glTF's is projected as an image through a hard cone.
    degrees = float(np.degrees(light.outer_cone_radians))
    image = {"type": "bitmap", "bitmap": mi.Bitmap(_spot_falloff(light).astype(np.float32)), "raw": True}
    cone = {"cutoff_angle": degrees, "beam_width": degrees * 0.9999, "texture": image}
    return {**placed, **cone, "intensity": _rgb(light.intensity)}


def _spot_falloff(light: Light, side: int = 512) -> Floats:
    slopes = (2 * (np.arange(side) + 0.5) / side - 1) * np.tan(light.outer_cone_radians)
    cosines = 1 / np.sqrt(1 + slopes[:, None] ** 2 + slopes**2)
    inner, outer = np.cos(light.inner_cone_radians), np.cos(light.outer_cone_radians)
    falloff: Floats = np.clip((cosines - outer) / (inner - outer), 0, 1) ** 2
    return falloff
