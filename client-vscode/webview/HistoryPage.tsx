import type { PhaseState } from "../src/protocol";
import { PhaseHistory, PhaseTrack } from "./Phases";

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
