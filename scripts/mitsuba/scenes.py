"""The scenes that are compared. None is symmetric, so that a flipped axis shows."""

import numpy as np

from description import BLACK, Diffuse, Floats, Glass, Light, Mirror, Scene, Shape, Textured, block, quad

GREY = Diffuse((0.7, 0.7, 0.7))
GROUND = quad((-2, 0, 2), (4, 0, 0), (0, 0, -4), uv_scale=1.5)
TALL_BLOCK = block((-0.35, 0.61, -0.3), (0.6, 1.2, 0.6), 0.35)
SHORT_BLOCK = block((0.4, 0.31, 0.35), (0.6, 0.6, 0.6), -0.4)
CHECKS = Textured(np.random.default_rng(1).integers(30, 240, (6, 8, 3), dtype=np.uint8))

ROOM = [
    Shape(quad((-1, 0, 1), (2, 0, 0), (0, 0, -2)), GREY),
    Shape(quad((-1, 2, -1), (2, 0, 0), (0, 0, 2)), GREY),
    Shape(quad((-1, 0, -1), (2, 0, 0), (0, 2, 0)), GREY),
    Shape(quad((-1, 0, 1), (0, 0, -2), (0, 2, 0)), Diffuse((0.65, 0.06, 0.05))),
    Shape(quad((1, 0, -1), (0, 0, 2), (0, 2, 0)), Diffuse((0.12, 0.5, 0.1))),
    Shape(quad((-0.5, 1.9, -0.4), (0.9, 0, 0), (0, 0, 0.9)), Diffuse(BLACK, emission=(6, 5, 3))),
]
STAGE = [Shape(GROUND, GREY), Shape(TALL_BLOCK, Diffuse((0.8, 0.4, 0.2))), Shape(SHORT_BLOCK, Diffuse((0.2, 0.4, 0.8)))]


def soft_sky() -> Floats:
    """Smooth, because Mitsuba puts a panorama's first and last rows on the poles, half a texel from ours."""
    v, u = np.meshgrid((np.arange(512) + 0.5) / 512, (np.arange(1024) + 0.5) / 1024, indexing="ij")
    polar, azimuth = np.pi * v, np.pi * (2 * u - 1)
    directions = np.dstack([np.sin(polar) * np.sin(azimuth), np.cos(polar), -np.sin(polar) * np.cos(azimuth)])
    glow = np.exp(30 * (directions @ np.array([0.64, 0.6, 0.48]) - 1))
    sky: Floats = 0.4 + 0.3 * directions + glow[..., None] * np.array([30, 24, 15])
    return sky


SKY = soft_sky()
TINTED_GLASS = Glass(ior=1.5, attenuation_color=(0.9, 0.5, 0.25), attenuation_distance=0.7)

SCENES = {
    "area-light": Scene([*ROOM, Shape(TALL_BLOCK, GREY), Shape(SHORT_BLOCK, GREY)], look_at=(0, 0.95, 0)),
    "panorama": Scene([Shape(GROUND, CHECKS), Shape(TALL_BLOCK, GREY)], panorama=SKY),
    "mirror": Scene([*ROOM, Shape(TALL_BLOCK, Mirror()), Shape(SHORT_BLOCK, GREY)], look_at=(0, 0.95, 0)),
    "glass": Scene(
        [Shape(GROUND, GREY), Shape(block((0, 0.65, 0.3), (1.3, 1.2, 0.9), 0.6), TINTED_GLASS)],
        panorama=SKY,
        bounces=12,
    ),
    "point-light": Scene(STAGE, (Light("point", (0.9, 1.7, 1), (0, 0, 0), (5, 4, 3)),)),
    "spot-light": Scene(STAGE, (Light("spot", (1.2, 2.2, 1.6), (0, 0.3, 0), (12, 14, 16)),)),
    "sun": Scene(STAGE, (Light("directional", (-2, 3, 1.5), (0, 0, 0), (3, 2.8, 2.4)),)),
}
