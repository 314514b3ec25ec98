// Small helpers for the text that the extension shows.
const ZERO_WIDTH_SPACE = "\u200b";

/**
 * Keeps users' text inert where VS Code reads markup in a plain string: `[label](command:…)` in
 * notifications and prompts, `$(icon)` in quick picks and the status bar. Neither has an escape that works
 * everywhere, so an invisible character breaks the pattern.
 */
export function plainText(text: string): string {
  return text.replace(/([\]$])\(/g, `$1${ZERO_WIDTH_SPACE}(`);
}

export function errorText(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Returns a count with its noun, such as "1 artifact" or "2 artifacts". */
export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function joinLines(...lines: (string | null | undefined | false)[]): string {
  return lines.filter(Boolean).join("\n");
}
