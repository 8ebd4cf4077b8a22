"""The OpenEXR library as an oracle.

`write SPEC.json` makes the files that the spec describes. `read FILE...` prints their parts as JSON.
Pixels travel as base64 of little-endian 64-bit floats.
"""

import base64
import json
import sys

import numpy as np
import OpenEXR

TYPES = {"half": np.float16, "float": np.float32, "uint": np.uint32}
LAYOUT = {"channels", "chunkCount", "compression", "lineOrder", "tiles", "type"}


def box(x, y, width, height):
    return np.array([x, y], np.int32), np.array([x + width - 1, y + height - 1], np.int32)


def make_part(spec):
    window = spec["window"]
    header = {
        "compression": getattr(OpenEXR, spec.get("compression", "ZIP") + "_COMPRESSION"),
        "type": OpenEXR.scanlineimage,
        "dataWindow": box(**window),
        "displayWindow": box(**spec.get("display", window)),
        **spec.get("attributes", {}),
    }
    if "tile" in spec:
        tiles = OpenEXR.TileDescription()
        tiles.xSize, tiles.ySize = spec["tile"]
        header.update(type=OpenEXR.tiledimage, tiles=tiles)
    if spec.get("decreasing"):
        header["lineOrder"] = OpenEXR.DECREASING_Y
    channels = {}
    for name, channel in spec["channels"].items():
        values = np.frombuffer(base64.b64decode(channel["values"])).reshape(window["height"], window["width"])
        pixels = values.astype(TYPES[channel["type"]])
        channels[name] = OpenEXR.Channel(name, pixels, 1, 1, channel.get("linear", False))
    return OpenEXR.Part(header, channels, spec.get("name", ""))


def describe(part):
    return {
        "attributes": {key: str(value) for key, value in part.header.items() if key not in LAYOUT},
        "channels": {
            name: {"type": str(channel.type()), "values": base64.b64encode(channel.pixels.astype(float)).decode()}
            for name, channel in part.channels.items()
        },
    }


if sys.argv[1] == "write":
    with open(sys.argv[2], encoding="utf-8") as specs:
        for path, parts in json.load(specs).items():
            OpenEXR.File([make_part(part) for part in parts]).write(path)
else:
    files = [OpenEXR.File(path, separate_channels=True) for path in sys.argv[2:]]
    print(json.dumps([[describe(part) for part in file.parts] for file in files]))
