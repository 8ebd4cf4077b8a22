"""Scenes in terms that glTF and Mitsuba both express exactly."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray

type Triple = tuple[float, float, float]
type Floats = NDArray[np.float64]

BLACK: Triple = (0, 0, 0)


@dataclass(frozen=True)
class Diffuse:
    color: Triple
    emission: Triple = BLACK


@dataclass(frozen=True)
class Textured:
    """Diffuse, with an sRGB image that repeats."""

    texels: NDArray[np.uint8]


@dataclass(frozen=True)
class Mirror:
    """White, since only then do Schlick's term and a conductor's agree."""


@dataclass(frozen=True)
class Glass:
    ior: float
    attenuation_color: Triple
    attenuation_distance: float


type Material = Diffuse | Textured | Mirror | Glass


@dataclass(frozen=True)
class Shape:
    """Flat triangles, anticlockwise from the front. Each corner is a row of x, y, z, u, v."""

    corners: Floats
    material: Material


@dataclass(frozen=True)
class Light:
    kind: Literal["point", "spot", "directional"]
    position: Triple
    target: Triple
    intensity: Triple
    inner_cone_radians: float = 0.2
    outer_cone_radians: float = 0.5


@dataclass(frozen=True)
class Scene:
    shapes: list[Shape]
    lights: tuple[Light, ...] = ()
    # Equirectangular and linear, with -z at the centre.
    panorama: Floats | None = None
    look_from: Triple = (0.3, 1.2, 3.4)
    look_at: Triple = (0, 0.7, 0)
    fov_degrees: float = 40
    bounces: int = 6


def quad(corner: Triple, first_edge: Triple, second_edge: Triple, uv_scale: float = 1) -> Floats:
    """Its front is towards first_edge x second_edge."""
    uv = np.array([[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]], dtype=np.float64)
    return np.hstack([corner + uv @ np.array([first_edge, second_edge]), uv * uv_scale])


def block(centre: Triple, size: Triple, turn_radians: float) -> Floats:
    """A closed box, turned about y."""
    faces = []
    for axis in range(3):
        for side in (-1, 1):
            normal, first, second = np.roll(np.eye(3), -axis, axis=0)
            corner = (side * (normal - first) - second) / 2
            faces.append(quad(tuple(corner), tuple(side * first), tuple(second)))
    corners = np.vstack(faces)
    cos, sin = np.cos(turn_radians), np.sin(turn_radians)
    corners[:, :3] = (corners[:, :3] * size) @ np.array([[cos, 0, -sin], [0, 1, 0], [sin, 0, cos]]) + centre
    return corners
