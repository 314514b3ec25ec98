// R_eff over time: each commit or expiry that changed it, today's value, and the next expiry.
import { formatScore, leadsWithBucket } from "../src/buckets";
import { type ComingExpiry, type Failure, type History, isFailure, type MapNode } from "../src/protocol";

interface TimelineProps {
  history: History | Failure;
  subject: MapNode;
  coming: ComingExpiry | null;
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

const HEIGHT = 72;
const MARGIN = 6;

export function Timeline({ history, subject, coming }: TimelineProps) {
  const today = new Date().toISOString().slice(0, "YYYY-MM-DD".length);
  const showsBucket = leadsWithBucket(subject);
  const all = marksOf({ history, subject, coming }, today);
  const marks = showsBucket ? all : all.map((mark) => ({ ...mark, bucket: null }));
  return (
    <section class="timeline">
      <h2>R_eff over time</h2>
      {isFailure(history) && (
        <p class="muted">
          {history.error} {history._next_action}
        </p>
      )}
      {marks.length > 1 && <Chart marks={marks} today={today} />}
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
    </section>
  );
}

function marksOf({ history, subject, coming }: TimelineProps, today: string): Mark[] {
  const points = isFailure(history) ? [] : history.points;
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
  const y = (score: number) => MARGIN + (1 - score) * (HEIGHT - 2 * MARGIN);
  return (
    <figure>
      <svg width="100%" height={HEIGHT} role="img" aria-label="R_eff over time, as listed below">
        {[0, 1].map((score) => (
          <line key={score} class="scale" x1="0" x2="100%" y1={y(score)} y2={y(score)} />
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
        <span>{first}</span>
        <span>{last}</span>
      </figcaption>
    </figure>
  );
}
