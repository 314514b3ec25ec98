// The top of a page about one artifact. Retirement, or a pack's own result, takes the verdict's place.
import {
  formatScore,
  leadsWithBucket,
  ownScore,
  type VerdictInfo,
  verdictIcon,
  verdictName,
} from "../src/buckets";
import { Icon } from "./parts";

interface HeadlineProps {
  id: string;
  title: string;
  facts: string;
  verdict: VerdictInfo;
  summary: string | null;
  /** The winning rule's message. */
  message: string | null;
  limit: string;
  warning?: string | null;
}

export function Headline({ id, title, facts, verdict, summary, message, limit, warning }: HeadlineProps) {
  const showsBucket = leadsWithBucket(verdict);
  const own = ownScore(verdict);
  const lead = showsBucket ? message : summary;
  return (
    <header>
      <h1>
        <span class="muted">{id}</span> {title}
      </h1>
      <div class="verdict">
        <span class="badge" data-bucket={showsBucket ? verdict.bucket : null}>
          <Icon name={verdictIcon(verdict)} />
          {verdictName(verdict)}
        </span>
        {own && <strong>{own}</strong>}
        {verdict.r_eff !== null && (
          <strong class={showsBucket ? undefined : "muted"}>R_eff {formatScore(verdict.r_eff)}</strong>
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
