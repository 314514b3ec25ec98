import { formatScore } from "../src/buckets";
import type { Rules } from "../src/protocol";
import { send } from "./host";
import { Badge, Icon, RuleName, Terms } from "./parts";

export function RulesPage({ rules, texts, depth_adjustments = {}, has_config, policies = [] }: Rules) {
  const adjustments = Object.entries(depth_adjustments)
    .filter(([, added]) => added !== 0)
    .map(([depth, added]) => `${formatScore(added)} for ${depth}`);
  const values = new Map(Object.entries(texts?.thresholds ?? {}));
  const fullRules = rules.filter((rule) => "condition" in rule);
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
      <p class="terms muted">A word in a dashed box is replaced by the artifact's own value.</p>
      <Terms names={["R_eff", "pack", "phase"]} />
      <ol class="rows">
        {fullRules.map(({ name, priority, action, message, source }) => (
          <li key={name}>
            <span class="muted">{priority}</span>
            <RuleName name={name} />
            <span class="aside">
              <span class="muted">{source === "config" ? "config.yaml" : "built in"}</span>{" "}
              <Badge bucket={action} />
            </span>
            <p class="condition">{texts?.rules[name]}</p>
            {message && <Message text={message} thresholds={values} />}
          </li>
        ))}
      </ol>
      {policies.length > 0 && <h2>Policies (these do not affect buckets)</h2>}
      <ul class="rows">
        {policies.map(({ name, severity, message }) => (
          <li key={name}>
            <Icon name="shield" />
            <RuleName name={name} />
            <span class="aside muted">{severity}</span>
            <p class="condition">{texts?.policies[name]}</p>
            <Message text={message} thresholds={values} />
          </li>
        ))}
      </ul>
    </article>
  );
}

/** Fills in the thresholds. The other placeholders have a different value for each artifact. */
function Message({ text, thresholds }: { text: string; thresholds: Map<string, string> }) {
  const filled = (name: string) =>
    thresholds.get(name) ?? <var>{name === "r_eff" ? "score" : name.replaceAll("_", " ")}</var>;
  // `split` puts the captured names at the odd indexes.
  const parts = text.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? filled(part) : part));
  return <p class="muted">{parts}</p>;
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
