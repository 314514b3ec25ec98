import { plural } from "../src/plainText";
import type { Governed, GovernedPath } from "../src/protocol";
import { send } from "./host";
import { Icon } from "./parts";

export function GovernedFiles({ uri, root, patterns, drift }: Governed & { uri: string }) {
  if (patterns.length === 0) return null;

  function open({ files, count, line }: GovernedPath) {
    const only = count === 1 && files[0]?.split("/").map(encodeURIComponent).join("/");
    send(only ? { kind: "open", uri: `${root}/${only}` } : { kind: "open", uri, line });
  }

  return (
    <section class="governed">
      <h2>Governed files</h2>
      {drift && (
        <p>
          {plural(drift.commits, "commit")} to these files since {drift.evidence} ({drift.since}), its newest
          evidence.
        </p>
      )}
      <ul class="rows">
        {patterns.map((each) => (
          <li key={`${each.line} ${each.pattern}`} title={each.files.join("\n")}>
            <Icon name={each.count === 0 ? "debug-disconnect" : "files"} />
            <button type="button" class="link" onClick={() => open(each)}>
              {each.pattern}
            </button>
            {each.count !== 1 && <span class="aside muted">{plural(each.count, "file")}</span>}
          </li>
        ))}
      </ul>
    </section>
  );
}
