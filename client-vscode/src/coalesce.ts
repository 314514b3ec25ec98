/**
 * Returns a trigger for `task`. Triggers within `delayMs` share one run, runs never overlap, and a trigger
 * during a run causes one more. Unlike a debounce, a steady stream of triggers cannot starve it.
 * The task must handle its own errors.
 */
export function coalesce(delayMs: number, task: () => unknown): () => void {
  let busy = false;
  let isPending = false;

  async function drain() {
    busy = true;
    try {
      while (isPending) {
        await new Promise((resolve) => setTimeout(resolve, delayMs));
        isPending = false;
        await task();
      }
    } finally {
      busy = false;
    }
  }

  return () => {
    isPending = true;
    if (!busy) void drain();
  };
}
