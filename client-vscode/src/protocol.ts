// What the server sends. The records are generated from its own types.
import type { ComparisonJson, Failure, GroupJson, SideBarRow } from "./protocol.generated";

export type * from "./protocol.generated";

export type Bucket = NonNullable<SideBarRow["bucket"]>;
export type Condition = ComparisonJson | GroupJson;

/** What comes before an artifact's bucket: its retirement, or an evidence pack's own result. */
export type Lead = Pick<SideBarRow, "retired" | "successor" | "result" | "own_score">;

export function isFailure(result: unknown): result is Failure {
  return typeof result === "object" && result !== null && "ok" in result && result.ok === false;
}
