/** The contract between the task page and the ES module that draws one kind of task. */

import type { add } from "./dom.js";
import type { number, plural, t } from "./language.js";

export interface Kind<Scene = unknown, Shown = unknown, Ending = unknown> {
  /** Called once a page. Build what stays the same, and return what draws the rest. */
  default(page: Page<Scene>): View<Shown, Ending>;
  /** CSS, for a module that has no style sheet beside it. */
  style?: string;
  /** Pictures for `![description](figure:NAME)`. `welcome` heads the first and last pages. */
  figures?: Record<string, Figure<Scene>>;
}

/** Before consent there is no condition, so `welcome` must not use the scene. */
export type Figure<Scene> = (element: HTMLElement, scene: Scene) => void;

export interface Page<Scene> {
  /** The task's `scene()`: what stays the same from step to step. */
  scene: Scene;
  /** For the picture. It should fit the CSS length `--scene-height`. */
  stage: HTMLElement;
  /** For the buttons, under the caption. It is hidden while an outcome shows. */
  controls: HTMLElement;
  /** For a small picture beside the caption. */
  badge: HTMLElement;
  /** False in a replay or a print-out, where `answer` does nothing. */
  live: boolean;
  /** Answer the step on screen. Only the first call for each `show` counts. */
  answer(value: unknown): void;
  add: typeof add;
  t: typeof t;
  plural: typeof plural;
  number: typeof number;
}

export interface View<Shown, Ending> {
  /** Draw any step, whatever was drawn before, and return its caption. */
  show(turn: Turn & Shown): string | Caption;
  /** Draw how a round ended, over its last step. */
  end(outcome: Outcome & Ending): Ended;
  /** A break within a round, such as the night between two days, if one comes before `next`. */
  interval?(next: Turn & Shown): (Ended & { onward: string }) | null;
  /** In place of "Round 1 of 3". */
  counter?(round: number, rounds: number): string;
  /** In place of "Next round", on the button that leads to this round. */
  onward?(round: number): string;
}

export interface Caption {
  caption: string;
  /** What a screen reader hears after the caption, in place of the picture. */
  spoken?: string;
  /** In place of "Step 3 of 40". */
  progress?: string;
}

export interface Ended {
  caption: string;
  verdict: string;
  /** Whether to give no hint of success or failure. */
  neutral?: boolean;
}

/** A step that awaits its answer, beside the task's `view(state)`. Both count from 1. */
export interface Turn {
  round: number;
  step: number;
  /** In a replay: it follows the step that was drawn before, so it may move as it did live. */
  animate?: boolean;
}

export interface Outcome {
  round: number;
  success: boolean;
  steps: number;
}

/** What the server sends. With `done` or `pause`, the next thing to show is another page. */
export interface State extends Turn {
  done: boolean;
  pause?: boolean;
  outcome?: Outcome;
}

export interface Answer {
  round: number;
  step: number;
  value: unknown;
  response_ms: number;
}

/** What the page says of its task. */
export interface Frame {
  script: string;
  event: string;
  /** The name that `round` goes by on the socket. */
  round_key: string;
  /** How many rounds of practice come first, and how many follow them. */
  practice: number;
  rounds: number;
  /** The last round that has this page's scene. A later one loads the page afresh. */
  last_round: number;
}
