// An artifact's phases: the current one and the history.
import type { PhaseEntry, PhaseState } from "../src/protocol";
import { send } from "./host";
import { classes, Icon } from "./parts";

interface PhaseTrackProps {
  uri: string;
  phases: string[];
  current: string;
  history: PhaseEntry[];
  canAdvance: boolean;
}

export function PhaseTrack(props: PhaseTrackProps) {
  const visited = new Set(props.history.map(({ to }) => to));
  return (
    <section>
      <h2>
        Phase
        {props.canAdvance && (
          <button type="button" class="link" onClick={() => send({ kind: "advancePhase", uri: props.uri })}>
            <Icon name="debug-step-over" /> Advance…
          </button>
        )}
      </h2>
      <ol class="track">
        {props.phases.map((phase) => (
          <li
            key={phase}
            class={classes({ visited: visited.has(phase) })}
            aria-current={phase === props.current ? "step" : undefined}
          >
            {phase}
          </li>
        ))}
      </ol>
      {props.current === "unknown" && <p class="terms muted">No phase has been set yet.</p>}
    </section>
  );
}

export function PhaseHistory({ history }: { history: PhaseEntry[] }) {
  return (
    <section>
      <h2>History</h2>
      {history.length === 0 && <p class="muted">No phase has been recorded yet.</p>}
      <ol class="history" aria-label="Phase history">
        {history
          .map(asText)
          .map(({ from, to, at, reason }) => (
            <li key={`${at} ${to}`}>
              <span>
                {from && <span class="muted">{from} → </span>}
                <strong>{to}</strong>
              </span>
              <time class="muted" dateTime={at} title={at}>
                {localTime(at)}
              </time>
              {reason && <p>{reason}</p>}
            </li>
          ))
          .reverse()}
      </ol>
    </section>
  );
}

/** A state file that was edited by hand may lack a value, or hold a list in its place. */
function asText({ from, to, at, reason }: PhaseEntry) {
  const text = (value: unknown = "") => (typeof value === "string" ? value : JSON.stringify(value));
  return { from: text(from), to, at: text(at), reason: text(reason) };
}

function localTime(timestamp: string): string {
  const time = new Date(timestamp);
  if (Number.isNaN(time.getTime())) return timestamp;
  return time.toLocaleString(undefined, { dateStyle: "medium", timeStyle: "short" });
}

export function HistoryPage({ uri, state }: { uri: string; state: PhaseState }) {
  return (
    <article>
      <h1>
        <span class="muted">{state.artifact_id}</span> Phase history
      </h1>
      <PhaseTrack
        uri={uri}
        phases={state.phases}
        current={state.current_phase}
        history={state.history}
        canAdvance={!state.cannot_advance}
      />
      {state.cannot_advance && <p class="muted">{state.cannot_advance}</p>}
      <PhaseHistory history={state.history} />
    </article>
  );
}
