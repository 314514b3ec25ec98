// R_eff over time: each commit or expiry that changed it, today's value, and the next expiry.
import { formatScore, leadsWithBucket } from "../src/buckets";
import { plural } from "../src/plainText";
import { type ComingExpiry, type Failure, type History, isFailure, type MapNode } from "../src/protocol";

interface TimelineProps {
  /** Undefined while it loads. */
  history?: History | Failure;
  subject: MapNode;
  coming: ComingExpiry | null;
  onlyIfChanging: boolean;
}

interface Mark {
  date: string;
  r_eff: number;
  bucket: string | null;
  source: string;
  causes: string;
  subject?: string | null;
  isComing?: boolean;
}

const HEIGHT = 60;
const MARGIN = 6;
const SCALE = [0, 0.5, 1];

export function Timeline(props: TimelineProps) {
  const { history, subject, onlyIfChanging } = props;
  const today = new Date().toISOString().slice(0, "YYYY-MM-DD".length);
  const showsBucket = leadsWithBucket(subject);
  const all = marksOf(props, today);
  const marks = showsBucket ? all : all.map((mark) => ({ ...mark, bucket: null }));
  if (onlyIfChanging && marks.length < 2) return null;
  // The section has the same height while the history loads, so that the graph below it stays in place.
  return (
    <section class="timeline">
      <h2>R_eff over time</h2>
      <Chart marks={marks} today={today} />
      {!history && <p class="muted">Reading the git history…</p>}
      {isFailure(history) && (
        <p class="muted" title={history._next_action}>
          {history.error}
        </p>
      )}
      {history && !isFailure(history) && <Changes marks={marks} showsBucket={showsBucket} />}
    </section>
  );
}

function Changes({ marks, showsBucket }: { marks: Mark[]; showsBucket: boolean }) {
  return (
    <details>
      <summary class="link">{plural(marks.length, "change")}</summary>
      <ol class="history">
        {marks.toReversed().map((mark) => (
          <li key={`${mark.date} ${mark.source} ${mark.causes}`} title={mark.subject ?? undefined}>
            <span data-bucket={mark.bucket}>
              <strong>{formatScore(mark.r_eff)}</strong> {showsBucket && (mark.bucket ?? "no verdict")}
            </span>
            <time class="muted" dateTime={mark.date}>
              {mark.date} · {mark.source}
            </time>
            {mark.causes && <p>{mark.causes}</p>}
          </li>
        ))}
      </ol>
    </details>
  );
}

function marksOf({ history, subject, coming }: TimelineProps, today: string): Mark[] {
  const points = !history || isFailure(history) ? [] : history.points;
  const marks: Mark[] = points.map((point) => ({
    ...point,
    source: point.commit?.slice(0, 7) ?? "expiry",
    causes: point.causes.join("; "),
  }));
  const last = marks.at(-1);
  const { r_eff, bucket } = subject;
  if (r_eff !== null && (last?.r_eff !== r_eff || last.bucket !== bucket)) {
    marks.push({ date: today, r_eff, bucket, source: last ? "not committed" : "now", causes: "" });
  }
  if (coming)
    marks.push({ ...coming, source: "upcoming", causes: `${coming.expires} expires`, isComing: true });
  return marks;
}

function Chart({ marks, today }: { marks: Mark[]; today: string }) {
  const dates = [...marks.map(({ date }) => date), today].sort();
  const [first = today, last = today] = [dates[0], dates.at(-1)];
  const span = Date.parse(last) - Date.parse(first);
  // Marks of a single day have no dates to tell them apart, so they are spread evenly.
  const share = (date: string, index: number) =>
    span > 0 ? (Date.parse(date) - Date.parse(first)) / span : index / marks.length;
  const x = (date: string, index: number) => `${2 + 96 * share(date, index)}%`;
  const dateLabel = (date: string) => (date === today ? "today" : date);
  const y = (score: number) => MARGIN + (1 - score) * (HEIGHT - 2 * MARGIN);
  return (
    <figure>
      <svg width="100%" height={HEIGHT} role="img" aria-label="R_eff over time, as listed below">
        {SCALE.map((score) => (
          <g key={score}>
            <line class="scale" x1="0" x2="100%" y1={y(score)} y2={y(score)} />
            <text x="-6" y={y(score)}>
              {score.toFixed(2)}
            </text>
          </g>
        ))}
        {marks.map((mark, index) => {
          const next = marks[index + 1];
          const [start, end] = [x(mark.date, index), x(next?.date ?? last, index + 1)];
          const level = y(mark.r_eff);
          return (
            <g key={`${mark.date} ${mark.source}`} data-bucket={mark.bucket}>
              <line x1={start} x2={end} y1={level} y2={level} />
              {next && <line class="step" x1={end} x2={end} y1={level} y2={y(next.r_eff)} />}
              <circle class={mark.isComing ? "coming" : undefined} cx={start} cy={level} r="4">
                <title>{[mark.date, formatScore(mark.r_eff), mark.source, mark.causes].join(" · ")}</title>
              </circle>
            </g>
          );
        })}
      </svg>
      <figcaption class="muted">
        <span>{dateLabel(first)}</span>
        {span > 0 && <span>{dateLabel(last)}</span>}
      </figcaption>
    </figure>
  );
}
