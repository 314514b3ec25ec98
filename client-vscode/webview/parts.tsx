// Small pieces that several pages show.
import { formatScore, verdictIcon } from "../src/buckets";
import type { Bucket } from "../src/protocol";

export function Icon({ name }: { name: string }) {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function classes(flags: Record<string, boolean>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}

export function Badge({ bucket, retired }: { bucket: Bucket | null; retired?: boolean }) {
  return (
    <span class="badge" data-bucket={bucket}>
      <Icon name={verdictIcon({ bucket, retired: Boolean(retired) })} />
      {bucket ?? (retired ? "Retired" : "No verdict")}
    </span>
  );
}

interface HeadlineProps {
  id: string;
  title: string;
  facts: string;
  bucket: Bucket | null;
  retired?: boolean;
  score: number | null;
  message: string | null;
  limit: string;
}

export function Headline({ id, title, facts, bucket, retired, score, message, limit }: HeadlineProps) {
  return (
    <header>
      <h1>
        <span class="muted">{id}</span> {title}
      </h1>
      <div class="verdict">
        <Badge bucket={bucket} retired={retired} />
        {score !== null && <strong>R_eff {formatScore(score)}</strong>}
        <span class="muted">{facts}</span>
      </div>
      {message && <p>{message}</p>}
      <p class="muted">{limit}</p>
    </header>
  );
}
