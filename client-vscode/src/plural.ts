/** Returns a count with its noun, such as "1 artifact" or "2 artifacts". */
export function plural(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}
