// What the pickers offer, the likeliest first. The type check fails if the server's names differ.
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
  note: "A remark that owes no evidence",
  refresh: "A second look at an older artifact",
  use_case: "What a user sets out to do",
  glossary: "Terms and their meanings",
  invariant: "What must always hold",
  scenario: "One concrete run of events",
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
  informs: "From a pack to what it is evidence for",
  based_on: "Rests on the target",
  refines: "Rests on the target, and adds detail",
  depends_on: "Rests on the target, and needs it",
  supersedes: "",
  contradicts: "",
  supports: "",
  demonstrates: "",
  covers: "",
  triangulates: "",
  references: "",
  belongs_to: "",
};
