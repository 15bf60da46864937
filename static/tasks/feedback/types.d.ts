/** What the server sends. Tiles and actions are numbered from 0; dogs and steps from 1. */

export type Point = [number, number];

export interface Garden {
  actions: string[];
  cells: Point[];
  door: Point;
  size: Point;
  start: number;
  flowers: number[];
  targets: number[][];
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
