// What the pickers offer, the most likely first. The type check fails if the server's names differ.
import type { Protocol } from "../protocol";

export const KINDS: Record<Protocol["kind"], string> = {
  prd: "What to build, and why",
  rfc: "How to build it",
  adr: "A decision and its reasons",
  evidence: "The result of a test, a measurement or an audit",
  epic: "A group of related work",
  spec: "An exact contract",
  problem: "Something that needs solving",
  solution: "Options for a problem",
  note: "A remark that needs no evidence",
  refresh: "A new check of an older artifact",
  use_case: "A goal that a user wants to reach",
  glossary: "Terms and their meanings",
  invariant: "What must always be true",
  scenario: "One concrete sequence of events",
  hypothesis: "A claim to test",
  domain_model: "Entities and their relations",
};

export const KINDS_WITH_DEPTH = ["prd", "rfc", "adr", "epic", "spec"];

export const DEPTHS: Record<Protocol["depth"], string> = {
  standard: "Ordinary work",
  tactical: "Small and easy to undo",
  deep: "Hard to undo",
  critical: "Must not go wrong",
  note: "A remark",
};

export const RELATIONS: Record<Protocol["relation"], string> = {
  informs: "Is evidence for the target",
  based_on: "Builds on the target, and depends on its score",
  refines: "Adds detail to the target, and depends on its score",
  depends_on: "Needs the target, and depends on its score",
  supersedes: "",
  contradicts: "",
  supports: "",
  demonstrates: "",
  covers: "",
  triangulates: "",
  references: "",
  belongs_to: "",
};
