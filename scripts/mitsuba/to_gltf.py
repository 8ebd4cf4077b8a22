"""Writes a scene as a glTF file."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from description import Diffuse, Glass, Light, Material, Mirror, Scene, Textured

type Json = dict[str, Any]

FLOAT = 5126
CORNER_BYTES = 20


def texture_name(shape_index: int) -> str:
    return f"texture-{shape_index}.png"


def write_gltf(scene: Scene, path: Path) -> None:
    """Textures are expected beside it, under `texture_name`."""
    corners = [shape.corners.astype("<f4") for shape in scene.shapes]
    data = np.vstack(corners).tobytes()
    path.with_suffix(".bin").write_bytes(data)
    accessors: list[Json] = []
    offset = 0
    for rows in corners:
        shared = {"bufferView": 0, "componentType": FLOAT, "count": len(rows)}
        bounds = {"min": rows[:, :3].min(axis=0).tolist(), "max": rows[:, :3].max(axis=0).tolist()}
        accessors.append({**shared, **bounds, "type": "VEC3", "byteOffset": offset})
        accessors.append({**shared, "type": "VEC2", "byteOffset": offset + 12})
        offset += rows.nbytes
    primitives = [
        {"attributes": {"POSITION": 2 * i, "TEXCOORD_0": 2 * i + 1}, "material": i} for i in range(len(corners))
    ]
    images: list[Json] = []
    materials = [_material(shape.material, texture_name(i), images) for i, shape in enumerate(scene.shapes)]
    lights = {"KHR_lights_punctual": {"lights": [_light(light) for light in scene.lights]}} if scene.lights else {}
    nodes = [{"mesh": 0}, *(_light_node(light, i) for i, light in enumerate(scene.lights))]
    document = {
        "asset": {"version": "2.0"},
        "extensionsUsed": sorted({*lights, *(name for material in materials for name in material["extensions"])}),
        "extensions": lights,
        "scenes": [{"nodes": list(range(len(nodes)))}],
        "nodes": nodes,
        "meshes": [{"primitives": primitives}],
        "materials": materials,
        "images": images,
        "textures": [{"source": i} for i in range(len(images))],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": len(data), "byteStride": CORNER_BYTES}],
        "buffers": [{"uri": path.with_suffix(".bin").name, "byteLength": len(data)}],
    }
    path.write_text(json.dumps({key: value for key, value in document.items() if value}))


def _material(material: Material, image_name: str, images: list[Json]) -> Json:
    matte = {"KHR_materials_specular": {"specularFactor": 0}}
    match material:
        case Diffuse(color, emission):
            strength = max(*emission, 1)
            return {
                "pbrMetallicRoughness": {"baseColorFactor": [*color, 1], "metallicFactor": 0},
                "emissiveFactor": [channel / strength for channel in emission],
                "extensions": {**matte, "KHR_materials_emissive_strength": {"emissiveStrength": strength}},
            }
        case Textured():
            images.append({"uri": image_name})
            base = {"baseColorTexture": {"index": len(images) - 1}, "metallicFactor": 0}
            return {"pbrMetallicRoughness": base, "extensions": matte}
        case Mirror():
            return {"pbrMetallicRoughness": {"roughnessFactor": 0}, "extensions": {}}
        case Glass(ior, color, distance):
            volume = {"thicknessFactor": 1, "attenuationColor": color, "attenuationDistance": distance}
            return {
                "pbrMetallicRoughness": {"roughnessFactor": 0, "metallicFactor": 0},
                "extensions": {
                    "KHR_materials_transmission": {"transmissionFactor": 1},
                    "KHR_materials_ior": {"ior": ior},
                    "KHR_materials_volume": volume,
                },
            }


def _light(light: Light) -> Json:
    intensity = max(light.intensity)
    cone = {"innerConeAngle": light.inner_cone_radians, "outerConeAngle": light.outer_cone_radians}
    common = {"type": light.kind, "intensity": intensity, "color": [channel / intensity for channel in light.intensity]}
    return {**common, "spot": cone} if light.kind == "spot" else common


def _light_node(light: Light, index: int) -> Json:
    backward = np.subtract(light.position, light.target)
    x, y, z = backward / np.linalg.norm(backward)
    # The shortest turn from +z to the light's back.
    rotation = np.array([-y, x, 0, 1 + z])
    return {
        "translation": light.position,
        "rotation": (rotation / np.linalg.norm(rotation)).tolist(),
        "extensions": {"KHR_lights_punctual": {"light": index}},
    }
