// Draws the laid-out graph: edges in SVG, and over them cards that are ordinary buttons.
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import {
  formatScore,
  joinFacts,
  knownPhase,
  shownBucket,
  summarize,
  verdictIcon,
  verdictName,
} from "../src/buckets";
import { joinLines, plural } from "../src/plainText";
import type { MapEdge, MapNode } from "../src/protocol";
import type { DrawnMap, DrawnNode, MissingNode } from "./drawnMap";
import { send } from "./host";
import { type Box, edgeLabel, type Layout, layOut, type Point } from "./layout";
import { classes, Icon } from "./parts";

// Any smaller and the text is hard to read, so a wider graph scrolls instead.
const MIN_ZOOM = 0.8;

export function TrustGraph({ map }: { map: DrawnMap }) {
  const frame = useRef<HTMLDivElement>(null);
  const [available, setAvailable] = useState(0);
  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const observer = new ResizeObserver(() => setAvailable(element.clientWidth));
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  const layout = useMemo(() => (available > 0 ? layOut(map, available) : undefined), [map, available]);

  // Centres the subject of a wide graph, but not on every update: the reader may have scrolled.
  useLayoutEffect(() => {
    const element = frame.current as HTMLDivElement;
    const subject = element.querySelector(".subject")?.getBoundingClientRect();
    if (subject) element.scrollLeft += subject.x + subject.width / 2 - window.innerWidth / 2;
  }, [map.subject, available]);

  return (
    <div class="graph-frame" ref={frame}>
      {layout && (
        <Drawing layout={layout} zoom={Math.max(MIN_ZOOM, Math.min(1, (available - 1) / layout.width))} />
      )}
    </div>
  );
}

function Drawing({ layout, zoom }: { layout: Layout; zoom: number }) {
  const { width, height, cards, trays } = layout;
  const links = layout.links.toSorted((a, b) => Number(a.edge.limiting) - Number(b.edge.limiting));
  return (
    <div class="graph" style={{ width: `${width}px`, height: `${height}px`, zoom: String(zoom) }}>
      <svg width={width} height={height} aria-hidden="true">
        {links.map(({ edge, points }) => (
          <g
            key={`${edge.from} ${edge.to} ${edge.relation}`}
            class={classes({ edge: true, limiting: edge.limiting, "left-out": !edge.counted })}
          >
            <path class="line" d={curve(points)} />
            <path class="head" d={arrowhead(points)} />
          </g>
        ))}
        {links.map(
          ({ edge, label }) =>
            label && (
              <text
                key={`${label.x} ${label.y}`}
                x={label.x}
                y={label.y}
                class={classes({ limiting: edge.limiting })}
              >
                {label.text}
              </text>
            ),
        )}
      </svg>
      {trays.map((tray) => (
        <div key={tray.y} class="tray" style={placed(tray)}>
          {describeTray(tray.nodes)}
        </div>
      ))}
      {cards.map(({ node, ...place }) =>
        node.role === "missing" ? (
          <MissingCard key={node.uri} node={node} {...place} />
        ) : (
          <Card key={node.uri} node={node} {...place} />
        ),
      )}
    </div>
  );
}

/** A card in a tray has no arrow of its own, so it is given the edge to describe. */
type CardProps<Node> = Box & { node: Node; edge?: MapEdge };

function Card({ node, edge, ...box }: CardProps<MapNode>) {
  const score = node.retired ? null : (node.own_score ?? node.r_eff);
  const facts = joinFacts(
    node.note,
    edge ? edgeLabel(edge) : null,
    node.limiting && "on the path that sets R_eff",
  );
  const description = joinLines(`${node.id}: ${node.title}`, summarize(node), facts, node.meaning);
  return (
    <button
      type="button"
      class={classes({
        card: true,
        compact: Boolean(edge),
        [node.role]: true,
        limiting: node.limiting,
        "left-out": !node.counted,
      })}
      data-bucket={shownBucket(node)}
      style={placed(box)}
      title={description}
      aria-label={description}
      onClick={() => send({ kind: "open", uri: node.uri })}
    >
      <span class="name">
        <Icon name={verdictIcon(node)} />
        <strong>{node.id}</strong>
        {edge && node.checked && <Icon name="check-all" />}
        {score !== null && <span class="score">{formatScore(score)}</span>}
      </span>
      <span class="title">{node.title}</span>
      <span class="detail">
        <span class="muted">
          {node.note ?? (edge ? edgeLabel(edge) : joinFacts(verdictName(node), knownPhase(node)))}
        </span>
        {score !== null && node.r_eff !== null && node.r_eff !== score && (
          <span class="muted r-eff">R_eff {formatScore(node.r_eff)}</span>
        )}
      </span>
      {!edge && node.basis && node.counted && (
        <span class={classes({ basis: true, muted: !node.checked })}>
          {node.checked && <Icon name="check-all" />}
          {node.basis}
        </span>
      )}
    </button>
  );
}

function MissingCard({ node, edge, ...box }: CardProps<MissingNode>) {
  const description = `${node.id}: a broken link. No readable artifact has this id or slug.`;
  return (
    <button
      type="button"
      class={classes({ card: true, compact: Boolean(edge), missing: true, "left-out": true })}
      style={placed(box)}
      title={description}
      aria-label={description}
      onClick={() => send({ kind: "open", ...node.link })}
    >
      <span class="name">
        <Icon name="debug-disconnect" />
        <strong>{node.id}</strong>
      </span>
      <span class="title">No such artifact</span>
      <span class="detail">
        <span>{joinFacts("broken link", edge ? edge.relation : null)}</span>
      </span>
    </button>
  );
}

function describeTray(nodes: DrawnNode[]): string {
  const count = (role: DrawnNode["role"]) => nodes.filter((node) => node.role === role).length;
  const [packs, dependencies, missing] = [count("evidence"), count("dependency"), count("missing")];
  return joinFacts(
    packs > 0 && plural(packs, "evidence pack"),
    dependencies > 0 && `${dependencies} ${dependencies === 1 ? "dependency" : "dependencies"}`,
    missing > 0 && plural(missing, "broken link"),
    "weakest first",
  );
}

function placed({ x, y, width, height }: Box) {
  return { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` };
}

/** Upright at every point, so that an edge passes through its label and meets its cards squarely. */
function curve(points: Point[]): string {
  return points
    .map(({ x, y }, index) => {
      const previous = points[index - 1];
      if (!previous) return `M${x},${y}`;
      const middle = (previous.y + y) / 2;
      return `C${previous.x},${middle} ${x},${middle} ${x},${y}`;
    })
    .join(" ");
}

function arrowhead(points: Point[]): string {
  const [before, tip] = points.slice(-2) as [Point, Point];
  const back = tip.y > before.y ? -7 : 7;
  return `M${tip.x},${tip.y} l-4,${back} h8 z`;
}
