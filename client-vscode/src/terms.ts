// Explains the terms that a short label has no room to explain.

const LEVELS = ["an opposed context", "a different context", "a similar context", "the same context"];

const TERMS: [RegExp, string][] = [
  [/\bpacks?\b/i, "An evidence pack records one test, measurement or audit."],
  [/(^|· )stated$/m, "Stated evidence has no checks: it is only its author's statement."],
  [/\bchecked \d{4}-/, "Checked evidence lists tests or files, which passed their checks on that date."],
  ...LEVELS.map((context, level): [RegExp, string] => [
    new RegExp(`\\bCL${level}\\b`),
    `CL${level} is congruence level ${level} of 3: the evidence comes from ${context}.`,
  ]),
  [/\bphase\b[^.\n]*\bunknown\b/, "The phase is unknown until someone sets it."],
];

type Text = string | null | undefined | false;

/** Returns one sentence for each term that the texts use. */
export function explainTerms(...texts: Text[]): string[] {
  const text = texts.filter(Boolean).join("\n");
  return TERMS.filter(([pattern]) => pattern.test(text)).map(([, meaning]) => meaning);
}

/** Joins the lines of a tooltip, and explains their terms at the end. */
export function tooltipText(...lines: Text[]): string {
  const paragraphs = [lines.filter(Boolean), explainTerms(...lines)];
  return paragraphs
    .map((paragraph) => paragraph.join("\n"))
    .join("\n\n")
    .trim();
}
