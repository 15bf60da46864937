/** What the server sends. Tiles and actions are numbered from 0; dogs and steps from 1. */

export type Point = [number, number];

export interface Garden {
  actions: string[];
  cells: Point[];
  door: Point;
  size: Point;
  start: number;
  flowers: number[];
  /** All empty if they are hidden. */
  targets: number[][];
  hides_targets: boolean;
  slippery: boolean;
}

export interface Arrows {
  scale: "log" | "sqrt" | "linear";
  full: number;
  knee: number;
}

export interface Settings {
  garden: Garden;
  max_steps: number;
  scanner: "live" | "after" | "hidden";
  control: "slider" | "buttons";
  /** The buttons, or the words along the slider, by rising feedback. */
  labels: [label: string, feedback: number][];
  /** Only where training is in days. */
  days?: number;
  day_steps?: number;
  squirrels: boolean;
  arrows: Arrows;
  /** Left out where probabilities share the scale of `arrows`. */
  probability_scale?: "linear";
}

export interface Move {
  tile: number;
  action: string;
  squirrel: boolean;
  slipped: boolean;
  next_tile: number;
  went_home: boolean;
  day?: number;
  day_step?: number;
}

export type Knot = [position: number, values: number[], plan: number[]];

export interface Scan {
  values: number[][];
  plans: number[][];
  probabilities?: boolean;
  preview?: { tile: number; knots: Knot[] }[];
}

export interface Scanned {
  scanner: Scan | null;
}
