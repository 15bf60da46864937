/** What the server sends for a replay, and how a kind of task adds to it. */

import type { Outcome, Turn } from "../participant/types";

/** `Remarks` in app/admin/tasks/remarks.py. */
export interface Remarks<Data = unknown> {
  columns: { key: string; label: string; cells: string[]; numeric: boolean; readout: string }[];
  total: string;
  note: string;
  data: Data;
}

/** One round, as far as it has been played. */
export interface Recording<Scene = unknown, Shown = unknown, Data = unknown, Review = unknown> {
  scene: Scene;
  /** What awaited each answer, and what awaits the next. */
  turns: (Turn & Shown)[];
  outcome: (Outcome & Shown) | null;
  response_ms: number[];
  /** From the kind's `describe`, and once it has arrived, from its `review`. */
  remarks: Remarks<Data>;
  review?: Remarks<Review>;
}

export interface Standing {
  playing: boolean;
  rounds: { name: string; result: string; condition: string }[];
}

/** The default export of static/admin/tasks/<kind>/replay.js. A replay.css beside it is linked. */
export type Add<Played = Recording> = (page: {
  /** For its own controls or picture, under the shell's. */
  element: HTMLElement;
  redraw(): void;
}) => Additions<Played>;

/** Steps are indexed from 0, and the index after the last answer is the end or the awaited step. */
export interface Additions<Played = Recording> {
  /** Draw beside the step on show. What it returns is drawn by the kind's task.js instead. */
  show?(played: Played, index: number): { scene?: unknown; view?: object } | undefined;
  /** Finish a row of the table. Each cell has its column's key as a class. */
  row?(played: Played, index: number, row: HTMLElement): void;
}
