import type { Rules } from "../src/protocol";
import { conditionText } from "./conditionText";
import { send } from "./host";
import { Badge } from "./parts";

export function RulesPage({ rules }: Rules) {
  return (
    <article>
      <h1>Rules in force</h1>
      <p class="muted">
        Of the rules that match an artifact, the one with the lowest priority number wins. Change them in{" "}
        <button type="button" class="link" onClick={() => send({ kind: "openPath", path: "config.yaml" })}>
          config.yaml
        </button>
        .
      </p>
      <ol class="rows">
        {rules.map(({ name, priority, action, condition, message, source }) => (
          <li key={name}>
            <span class="muted">{priority}</span>
            <strong>{name}</strong>
            <span class="aside">
              <span class="muted">{source === "config" ? "config.yaml" : "built in"}</span>{" "}
              <Badge bucket={action} />
            </span>
            <p class="condition">{conditionText(condition)}</p>
            {message && <p class="muted">{message}</p>}
          </li>
        ))}
      </ol>
    </article>
  );
}
