// What the server sends. The records are generated from its own types.
import type { Failure, SideBarRow } from "./protocol.generated";

export * from "./protocol.generated";

export type Bucket = NonNullable<SideBarRow["bucket"]>;

/** What comes before an artifact's bucket: its retirement, or an evidence pack's own result. */
export type Lead = Pick<SideBarRow, "retired" | "label" | "result" | "result_name" | "own_score">;

export function isFailure(result: unknown): result is Failure {
  return typeof result === "object" && result !== null && "ok" in result && result.ok === false;
}
