/** What the server sends for a replay. */

import type { Move, Scan } from "../tasks/feedback/types";

export interface Step {
  move: Move;
  feedback: number | null;
  response_ms: number;
  score: { optimal_feedback: number; regret: number; out_of_reach: number } | null;
}

export interface Lesson {
  steps: Step[];
  /** The scanner before each step, and after the last. */
  scans: Scan[];
  awaiting: Move | null;
  trained: boolean;
  /** Why regret is left out, if it is. */
  no_regret: string | null;
}

export interface Standing {
  stage: string;
  training: boolean;
  finished: { success: boolean; steps: number }[];
}
