// Small pieces that several pages show.
import { bucketIcon } from "../src/buckets";
import { type Bucket, TERMS } from "../src/protocol";

export function Icon({ name }: { name: string }) {
  return <i class={`codicon codicon-${name}`} aria-hidden="true" />;
}

export function classes(flags: Record<string, boolean>): string {
  return Object.keys(flags)
    .filter((name) => flags[name])
    .join(" ");
}

/** A footnote that defines terms. */
export function Terms({ names }: { names: (keyof typeof TERMS)[] }) {
  return <p class="terms muted">{names.map((name) => TERMS[name]).join(" ")}</p>;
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
