/** What teaching/demonstration/taxi/task.py sends. */

export type Stop = "L0" | "L1";

export interface Settings {
  size: number;
  /** Null where the condition hides what the robot thinks. */
  robot: Robot | null;
}

export interface Robot {
  /** An ID is an action and a case, such as "pickup:aboard". */
  questions: { id: string; works: boolean }[];
  /** Whether it takes an action to fail until it has seen it work. */
  assumes: boolean;
}

/** IDs of questions. */
export interface Mind {
  open: string[];
  /** By the last step. */
  settled: string[];
  /** Those that one press would settle. */
  here: string[];
}

export interface Moment {
  /** Across and up, from 0 at the bottom left. */
  taxi: number[];
  passenger: Stop | "taxi";
  /** The action that led here, such as "up" or "pickup(P,L0)". */
  action: string | null;
  worked: boolean;
  mind?: Mind | null;
}
