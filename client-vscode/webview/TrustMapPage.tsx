import { useMemo } from "preact/hooks";
import { candidatesText, citingLines, joinFacts, type Step } from "../src/buckets";
import type { Past } from "../src/panels/pages";
import { isFailure, type MapNode, type TrustMap } from "../src/protocol";
import { Dependents } from "./Dependents";
import { drawnMap } from "./drawnMap";
import { GovernedFiles } from "./GovernedFiles";
import { Headline } from "./Headline";
import { send } from "./host";
import { PhaseHistory, PhaseTrack } from "./Phases";
import { Icon, Terms } from "./parts";
import { Timeline } from "./Timeline";
import { TrustGraph } from "./TrustGraph";

export function TrustMapPage({ map, step, past }: { map: TrustMap; step?: Step; past?: Past }) {
  const subject = map.nodes.find(({ uri }) => uri === map.subject);
  if (!subject) return null;
  const isPack = subject.kind === "evidence";
  const hasLinks = map.nodes.length > 1 || map.broken_links.length > 0;
  return (
    <>
      <Headline
        id={subject.id}
        title={subject.title}
        facts={joinFacts(isPack ? "evidence pack" : subject.kind, subject.status, subject.basis)}
        verdict={subject}
        summary={map.summary}
        message={map.message}
        limit={map.limit}
        warning={map.warning}
      />
      {map.requirements && <p>Requirements: {map.requirements}</p>}
      {step && <NextStep step={step} />}
      {isPack && <Dependents dependents={map.dependents} count={map.dependent_count} />}
      <Timeline history={past?.history} subject={subject} coming={map.coming} onlyIfChanging={isPack} />
      {(hasLinks || !isPack) && <Dependencies map={map} subject={subject} />}
      {past && !isFailure(past.governed) && <GovernedFiles {...past.governed} uri={map.subject} />}
      <PhaseTrack
        uri={map.subject}
        phases={map.phases}
        current={subject.phase}
        history={map.history}
        canAdvance={subject.can_advance}
      />
      {map.history.length > 0 && <PhaseHistory history={map.history} />}
    </>
  );
}

function Dependencies({ map, subject }: { map: TrustMap; subject: MapNode }) {
  const drawn = useMemo(() => drawnMap(map), [map]);
  const hasPacks = map.nodes.some(({ role }) => role === "evidence");
  return (
    <section>
      <h2>
        Depends on
        <span class="legend">
          {map.edges.some(({ limiting }) => limiting) && <span class="limiting">sets R_eff</span>}
          {drawn.edges.some(({ counted }) => !counted) && <span class="left-out">not counted</span>}
        </span>
      </h2>
      {hasPacks && !subject.result && <Terms names={["pack"]} />}
      <TrustGraph map={drawn} />
      {map.nodes.length === 1 && (
        <p class="muted centered">
          No evidence or dependency is linked.{" "}
          {subject.kind !== "evidence" && !subject.retired && (
            <button
              type="button"
              class="link"
              onClick={() => send({ kind: "addEvidence", uri: map.subject })}
            >
              Add evidence
            </button>
          )}
        </p>
      )}
    </section>
  );
}

function NextStep({ step }: { step: Step }) {
  return (
    <p class="next-step">
      <button
        type="button"
        title={[step.detail, ...citingLines(step)].join("\n")}
        onClick={() => send({ kind: "takeStep", step })}
      >
        <Icon name="play" /> {step.title}
      </button>
      <span class="muted">{candidatesText(step)}</span>
    </p>
  );
}
