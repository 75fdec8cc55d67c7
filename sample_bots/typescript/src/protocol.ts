// Short names for the types that the build generates from proto/. "__Output" marks a message as
// it is received, with its defaults filled in.

export type { HurricaneMove__Output as HurricaneMove } from "../build/stubs/upcard/v1/HurricaneMove";
export type { HurricaneView__Output as HurricaneView } from "../build/stubs/upcard/v1/HurricaneView";
export type { Move__Output as Move } from "../build/stubs/upcard/v1/Move";
export type { PlayResponse__Output as PlayResponse } from "../build/stubs/upcard/v1/PlayResponse";
export type { SixtySixMove__Output as SixtySixMove } from "../build/stubs/upcard/v1/SixtySixMove";
export type { SixtySixView__Output as SixtySixView } from "../build/stubs/upcard/v1/SixtySixView";
export type { Turn__Output as Turn } from "../build/stubs/upcard/v1/Turn";
export type { Answer } from "../build/stubs/upcard/v1/Answer";
export type { ProtoGrpcType } from "../build/stubs/referee";
export { Card } from "../build/stubs/upcard/v1/Card";
export { Suit } from "../build/stubs/upcard/v1/Suit";
