// Small pieces that several pages show.
import { bucketIcon } from "../src/buckets";
import type { Bucket } from "../src/protocol";
import { explainTerms } from "../src/terms";

export function Icon({ name }: { name: string }) {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function classes(flags: Record<string, boolean>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}

/** A footnote that explains the terms in the texts above it. */
export function Terms({ texts }: { texts: Parameters<typeof explainTerms> }) {
  const meanings = explainTerms(...texts);
  return meanings.length > 0 ? <p class="terms muted">{meanings.join(" ")}</p> : null;
}

/** A name that is too long for its line wraps after an underscore. */
export function RuleName({ name }: { name: string }) {
  return <strong>{name.split(/(?<=_)/).flatMap((word) => [word, <wbr key={word} />])}</strong>;
}

/** A `muted` badge names a bucket without its color. */
export function Badge({ bucket, muted }: { bucket: Bucket | null; muted?: boolean }) {
  return (
    <span class="badge" data-bucket={muted ? null : bucket}>
      <Icon name={bucketIcon(bucket)} />
      {bucket ?? "No verdict"}
    </span>
  );
}
