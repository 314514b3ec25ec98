import { formatScore } from "../src/buckets";
import type { Rules } from "../src/protocol";
import { conditionText } from "./conditionText";
import { send } from "./host";
import { Badge, Icon, RuleName } from "./parts";

const ADJUSTED_BY_DEPTH = "exploit_reff";

export function RulesPage({
  rules,
  thresholds = {},
  depth_adjustments = {},
  has_config,
  policies = [],
}: Rules) {
  const adjustments = Object.entries(depth_adjustments)
    .filter(([, added]) => added !== 0)
    .map(([depth, added]) => `${formatScore(added)} for ${depth}`);
  const values = new Map(
    Object.entries(thresholds).map(([name, value]) => {
      const adjusted = name === ADJUSTED_BY_DEPTH && adjustments.length > 0;
      return [name, adjusted ? `${formatScore(value)} + depth` : formatScore(value)];
    }),
  );
  return (
    <article>
      <h1>Current rules</h1>
      <p class="muted">
        Of the rules that match an artifact, the one with the lowest priority number wins.{" "}
        {has_config ? <OpenConfig /> : <CreateConfig />}
      </p>
      <p class="thresholds">
        {[...values].map(([name, value]) => (
          <span key={name}>
            <span class="muted">{name}</span> <strong>{value}</strong>
          </span>
        ))}
      </p>
      {adjustments.length > 0 && <p class="muted">Depth adds {adjustments.join(", ")}.</p>}
      <ol class="rows">
        {rules
          .filter((rule) => "condition" in rule)
          .map(({ name, priority, action, condition, message, source }) => (
            <li key={name}>
              <span class="muted">{priority}</span>
              <RuleName name={name} />
              <span class="aside">
                <span class="muted">{source === "config" ? "config.yaml" : "built in"}</span>{" "}
                <Badge bucket={action} />
              </span>
              <p class="condition">{conditionText(condition, values)}</p>
              {message && <p class="muted">{message}</p>}
            </li>
          ))}
      </ol>
      {policies.length > 0 && <h2>Policies (these do not affect buckets)</h2>}
      <ul class="rows">
        {policies.map(({ name, severity, condition, message }) => (
          <li key={name}>
            <Icon name="shield" />
            <RuleName name={name} />
            <span class="aside muted">{severity}</span>
            <p class="condition">{conditionText(condition, values)}</p>
            <p class="muted">{message}</p>
          </li>
        ))}
      </ul>
    </article>
  );
}

function OpenConfig() {
  return (
    <>
      Change them in{" "}
      <button type="button" class="link" onClick={() => send({ kind: "openPath", path: "config.yaml" })}>
        config.yaml
      </button>
      .
    </>
  );
}

function CreateConfig() {
  return (
    <>
      These are the defaults.{" "}
      <button type="button" class="link" onClick={() => send({ kind: "createConfig" })}>
        Create config.yaml
      </button>{" "}
      to change them.
    </>
  );
}
