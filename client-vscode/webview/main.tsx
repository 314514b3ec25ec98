// Renders whichever page the extension sends. Preact makes every string a text node.
import { render } from "preact";
import type { Page, PageUpdate } from "../src/panels/pages";
import { CheckPage } from "./CheckPage";
import { remember, send } from "./host";
import { HistoryPage } from "./Phases";
import { Icon } from "./parts";
import { RulesPage } from "./RulesPage";
import { TrustMapPage } from "./TrustMapPage";

function View({ page }: { page: Page }) {
  switch (page.kind) {
    case "trustMap":
      return <TrustMapPage map={page.map} step={page.step} past={page.past} />;
    case "check":
      return <CheckPage uri={page.uri} check={page.check} plan={page.plan} />;
    case "rules":
      return <RulesPage {...page.rules} />;
    case "history":
      return <HistoryPage uri={page.uri} state={page.state} />;
    case "notice":
      return (
        <div class="notice">
          <Icon name="type-hierarchy-sub" />
          <h1>{page.heading}</h1>
          <p>{page.text}</p>
        </div>
      );
  }
}

let shown = "";

window.addEventListener("message", ({ data: { page, address } }: MessageEvent<PageUpdate>) => {
  remember(address);
  // An update to the same page keeps the reader's place; another page starts at its top.
  const identity = `${page.kind} ${page.kind === "trustMap" ? page.map.subject : "uri" in page && page.uri}`;
  render(<View page={page} />, document.querySelector("main") as HTMLElement);
  if (identity !== shown) window.scrollTo(0, 0);
  shown = identity;
});
send({ kind: "ready" });
