// The artifacts whose scores include an evidence pack.
import { joinFacts, rEffText, shownBucket } from "../src/buckets";
import { plural } from "../src/plainText";
import type { Dependent } from "../src/protocol";
import { send } from "./host";
import { Badge, Icon } from "./parts";

export function Dependents({ dependents, count }: { dependents: Dependent[]; count: number }) {
  const hidden = count - dependents.length;
  return (
    <section class="dependents">
      <h2>What depends on this pack</h2>
      {count === 0 && <p class="muted">No artifact's score includes this pack.</p>}
      <ul class="rows">
        {dependents.map((dependent) => (
          <DependentRow key={dependent.uri} {...dependent} />
        ))}
      </ul>
      {hidden > 0 && <p class="muted">And {plural(hidden, "more artifact")}.</p>}
    </section>
  );
}

function DependentRow(dependent: Dependent) {
  const { uri, id, title, result, through, limiting } = dependent;
  return (
    <li>
      <Icon name={through ? "indent" : "link"} />
      <button type="button" class="link" onClick={() => send({ kind: "open", uri })}>
        <strong>{id}</strong> {title}
      </button>
      <span class="aside">
        <span class="muted">{rEffText(dependent)}</span>{" "}
        {!result && <Badge bucket={shownBucket(dependent)} />}
      </span>
      <p class="muted">
        {joinFacts(
          through ? `Through ${through}` : "Linked directly",
          limiting && "this pack sets its R_eff",
        )}
      </p>
    </li>
  );
}
