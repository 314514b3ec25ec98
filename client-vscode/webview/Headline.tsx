// The top of a page about one artifact. Retirement, or a pack's own result, takes the verdict's place.
import {
  formatScore,
  leadsWithBucket,
  ownScore,
  rEffText,
  type VerdictInfo,
  verdictIcon,
  verdictName,
} from "../src/buckets";
import { Icon, Terms } from "./parts";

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
  const rEff = rEffText(verdict);
  // For a current pack, the summary would repeat the badge, and the limit matters only if R_eff differs.
  const lead = showsBucket ? message : verdict.retired && summary;
  const reason = rEff && limit;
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
        {own !== null && <strong>score {formatScore(own)}</strong>}
        {rEff && <strong class={showsBucket ? undefined : "muted"}>{rEff}</strong>}
        <span class="muted">{facts}</span>
      </div>
      {lead && <p>{lead}</p>}
      {reason && <p class="muted">{reason}</p>}
      {verdict.result && <Terms names={["pack"]} />}
      {warning && (
        <p role="status">
          <Icon name="warning" /> {warning}
        </p>
      )}
    </header>
  );
}
