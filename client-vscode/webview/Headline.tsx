// The top of a page about one artifact. Retirement, or a pack's own result, takes the verdict's place.
import {
  formatScore,
  leadsWithBucket,
  ownScore,
  type Standing,
  verdictIcon,
  verdictName,
} from "../src/buckets";
import { Icon } from "./parts";

interface HeadlineProps {
  id: string;
  title: string;
  facts: string;
  standing: Standing;
  summary: string | null;
  /** The winning rule's. */
  message: string | null;
  limit: string;
  warning?: string | null;
}

export function Headline({ id, title, facts, standing, summary, message, limit, warning }: HeadlineProps) {
  const judged = leadsWithBucket(standing);
  const own = ownScore(standing);
  const lead = judged ? message : summary;
  return (
    <header>
      <h1>
        <span class="muted">{id}</span> {title}
      </h1>
      <div class="verdict">
        <span class="badge" data-bucket={judged ? standing.bucket : null}>
          <Icon name={verdictIcon(standing)} />
          {verdictName(standing)}
        </span>
        {own && <strong>{own}</strong>}
        {standing.r_eff !== null && (
          <strong class={judged ? undefined : "muted"}>R_eff {formatScore(standing.r_eff)}</strong>
        )}
        <span class="muted">{facts}</span>
      </div>
      {lead && <p>{lead}</p>}
      <p class="muted">{limit}</p>
      {warning && (
        <p role="status">
          <Icon name="warning" /> {warning}
        </p>
      )}
    </header>
  );
}
