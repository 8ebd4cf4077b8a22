// This folder imports only types from three, so the one copy that runs is the application's, whichever build that is.
// The compiler checks these values against three's own.
import type * as Three from 'three';

export const THREE = {
  FrontSide: 0,
  BackSide: 1,
  DoubleSide: 2,
  NoBlending: 0,
  NormalBlending: 1,
  NoToneMapping: 0,
  LinearToneMapping: 1,
  ReinhardToneMapping: 2,
  ACESFilmicToneMapping: 4,
  AgXToneMapping: 6,
  NeutralToneMapping: 7,
  EquirectangularReflectionMapping: 303,
  EquirectangularRefractionMapping: 304,
  RepeatWrapping: 1000,
  MirroredRepeatWrapping: 1002,
  NearestFilter: 1003,
  UnsignedByteType: 1009,
  FloatType: 1015,
  HalfFloatType: 1016,
  RGBFormat: 1022,
  RGBAFormat: 1023,
  RedFormat: 1028,
  RGFormat: 1030,
  RED_GREEN_RGTC2_Format: 36285,
  RG11_EAC_Format: 37490,
  ObjectSpaceNormalMap: 1,
} as const satisfies Partial<typeof Three>;
