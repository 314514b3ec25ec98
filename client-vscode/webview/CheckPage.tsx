import { citingLines, formatScore, joinFacts, knownPhase, leadsWithBucket } from "../src/buckets";
import type { ArtifactPlan, RuleCheck } from "../src/protocol";
import { Headline } from "./Headline";
import { send } from "./host";
import { Badge, Icon, RuleName, Terms } from "./parts";

const QUALITY_PARTS = [
  ["formality", "Passes the content checks"],
  ["granularity", "How detailed the text is"],
  ["reliability", "R_eff, links and freshness"],
  ["overall", "The three combined"],
] as const;

export function CheckPage({
  uri,
  check,
  plan,
}: {
  uri: string;
  check: RuleCheck;
  plan: ArtifactPlan | null;
}) {
  const { artifact, winning_rule: winner } = check;
  const phase = knownPhase(check);
  const unreadable = check.unreadable_files.join(", ");
  return (
    <article>
      <Headline
        id={artifact.id}
        title={check.title}
        facts={joinFacts(artifact.kind, artifact.status, artifact.depth, phase && `phase ${phase}`)}
        verdict={{ ...check, ...artifact, bucket: winner?.action ?? null }}
        summary={check.summary}
        message={winner?.message ?? null}
        limit={check.limit}
        warning={unreadable && `Scores may be wrong. These files cannot be read: ${unreadable}.`}
      />
      {plan && <Steps {...plan} />}
      <Findings uri={uri} check={check} />
      <RuleOutcomes check={check} />
      <section>
        <h2>Quality</h2>
        <div class="meters">
          {QUALITY_PARTS.map(([name, meaning]) => (
            <div key={name}>
              <span class="muted">{name}</span> <strong>{check.score[name].toFixed(2)}</strong>
              <progress value={check.score[name]} aria-label={name} />
              <p class="muted">{meaning}</p>
            </div>
          ))}
        </div>
      </section>
    </article>
  );
}

function Steps({ steps, obstacle }: ArtifactPlan) {
  if (steps.length === 0 && !obstacle) return null;
  return (
    <section>
      <h2>Steps to reach EXPLOIT</h2>
      <ol class="rows">
        {steps.map((step, index) => (
          <li key={step.title}>
            <span class="muted">{index + 1}.</span>
            <button type="button" class="link" onClick={() => send({ kind: "openPath", path: step.path })}>
              {step.title}
            </button>
            <span class="aside">
              <span class="muted">then R_eff {formatScore(step.r_eff)}</span> <Badge bucket={step.bucket} />
            </span>
            <p class="muted">{step.detail}</p>
            {citingLines(step).map((line) => (
              <p key={line} class="muted">
                {line}
              </p>
            ))}
          </li>
        ))}
      </ol>
      {obstacle && <p>{obstacle}</p>}
    </section>
  );
}

function Findings({ uri, check }: { uri: string; check: RuleCheck }) {
  const realFindings = check.findings.filter(({ false_alarm }) => !false_alarm);
  const all = [...check.problems, ...realFindings.map((finding) => ({ ...finding, code: finding.rule }))];
  if (all.length === 0) return null;
  return (
    <section>
      <h2>Problems in this file</h2>
      <ul class="rows">
        {all.map(({ code, severity, line, message }) => (
          <li key={`${code} ${line}`}>
            <Icon name={["MUST", "error", "warning"].includes(severity) ? "warning" : "info"} />
            <span>{message}</span>
            <button type="button" class="link aside" onClick={() => send({ kind: "open", uri, line })}>
              line {line}
            </button>
            <p class="muted">{joinFacts(code, severity)}</p>
          </li>
        ))}
      </ul>
    </section>
  );
}

const OUTCOMES = {
  wins: { icon: "star-full", label: "Matches and wins" },
  outranked: { icon: "check", label: "Matches, but is outranked" },
  unmatched: { icon: "close", label: "Does not match" },
};

function RuleOutcomes({ check }: { check: RuleCheck }) {
  const muted = !leadsWithBucket(check);
  return (
    <section>
      <h2>{check.retired ? "Rules (a retired artifact has no verdict)" : "Rules"}</h2>
      <ul class="rows">
        {check.rules.map(({ name, priority, action, outcome, explanation, message }) => (
          <li key={name} class={outcome === "unmatched" ? "unmatched" : "matched"}>
            <Icon name={OUTCOMES[outcome].icon} />
            <RuleName name={name} />
            <span class="aside">
              <span class="muted">priority {priority}</span> <Badge bucket={action} muted={muted} />
            </span>
            <p class="muted">
              {OUTCOMES[outcome].label}: {explanation}. {message}
            </p>
          </li>
        ))}
      </ul>
      <p class="muted">Of the rules that match, the one with the lowest priority number wins.</p>
      <Terms names={check.result ? ["R_eff", "phase"] : ["R_eff", "pack", "phase"]} />
    </section>
  );
}
