// Set by `materialConstants` in src/tracer/materials/features.ts, so that a scene pays only for what it uses.
override HAS_TEXTURES = true;
override HAS_ALPHA_TEXTURES = true;
override HAS_EMISSIVE_TEXTURES = true;
override HAS_NORMAL_MAPS = true;
override HAS_TRANSMISSION = true;
override HAS_VOLUMES = true;
override HAS_DISPERSION = true;
override HAS_CLEARCOAT = true;
override HAS_SHEEN = true;
override HAS_IRIDESCENCE = true;
override HAS_ANISOTROPY = true;
override HAS_UNLIT = true;
