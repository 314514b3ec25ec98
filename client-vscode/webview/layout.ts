// Places the trust map's cards and edges in a panel that is usually narrow and has no height limit.
import { Graph, layout as runDagre } from "@dagrejs/dagre";
import { formatScore } from "../src/buckets";
import type { MapEdge } from "../src/protocol";
import type { DrawnMap, DrawnNode } from "./drawnMap";

export interface Point {
  x: number;
  y: number;
}

export interface Box extends Point {
  width: number;
  height: number;
}

export interface Layout {
  width: number;
  height: number;
  cards: (Box & { node: DrawnNode; edge?: MapEdge })[];
  trays: (Box & { nodes: DrawnNode[] })[];
  links: { edge: MapEdge; points: Point[]; label?: Point & { text: string } }[];
}

/** Neighbours of one node that lead nowhere else. They share a grid, and one edge leads to it. */
interface Tray {
  parent: string;
  members: { node: DrawnNode; edge: MapEdge }[];
}

const CARD_WIDTHS = [244, 228, 212, 196, 180, 164, 152];
const CARD_HEIGHT = 96;
const TRAY_CARD_HEIGHT = 64;
const GAP = 8;
const TRAY_HEADING = 30;
const MARGIN = 4;
const LABEL = { characterWidth: 6, height: 16 };

export function layOut(map: DrawnMap, available: number): Layout {
  let narrowest: Layout | undefined;
  for (const candidate of candidates(map, available)) {
    if (candidate.width <= available) return candidate;
    if (!narrowest || candidate.width < narrowest.width) narrowest = candidate;
  }
  return narrowest as Layout;
}

/** From the roomiest arrangement to the tightest. */
function* candidates(map: DrawnMap, available: number): Generator<Layout> {
  const trays = findTrays(map);
  const largest = Math.max(0, ...trays.map(({ members }) => members.length));
  const widthsFor = (columns: number) => CARD_WIDTHS.filter((width) => columns * (width + GAP) < available);
  for (const width of widthsFor(largest)) yield arrange(map, [], width, 1);
  for (let columns = largest; columns >= 1; columns--) {
    // A tray's cards have one line for the title, so fewer and wider columns read better.
    const roomy = widthsFor(columns).filter((width) => width >= 180);
    for (const width of roomy) yield arrange(map, trays, width, columns);
  }
  yield arrange(map, trays, Math.min(...CARD_WIDTHS), 1);
}

function findTrays({ nodes, edges, subject }: DrawnMap): Tray[] {
  const trays = new Map<string, Tray>();
  for (const node of nodes) {
    const touching = edges.filter(({ from, to }) => from === node.uri || to === node.uri);
    const [edge] = touching;
    if (!edge || node.uri === subject || node.limiting) continue;
    if (touching.some(({ from }) => from !== edge.from) || edge.to !== node.uri) continue;
    const tray = trays.get(edge.from) ?? { parent: edge.from, members: [] };
    tray.members.push({ node, edge });
    trays.set(edge.from, tray);
  }
  const strength = (node: DrawnNode) => (node.counted ? (node.score ?? node.r_eff ?? 0) : 2);
  for (const { members } of trays.values()) members.sort((a, b) => strength(a.node) - strength(b.node));
  return [...trays.values()].filter(({ members }) => members.length > 1);
}

function arrange(map: DrawnMap, trays: Tray[], cardWidth: number, maxColumns: number): Layout {
  const inTray = new Set(trays.flatMap(({ members }) => members.map(({ node }) => node.uri)));
  const nodes = map.nodes.filter(({ uri }) => !inTray.has(uri));
  const edges = map.edges.filter(({ to }) => !inTray.has(to));
  const columnsOf = (tray: Tray) => Math.min(maxColumns, tray.members.length);

  const graph = new Graph({ multigraph: true });
  graph.setGraph({ nodesep: 16, edgesep: 14, ranksep: 36, marginx: MARGIN, marginy: MARGIN });
  for (const { uri } of nodes) graph.setNode(uri, { width: cardWidth, height: CARD_HEIGHT });
  edges.forEach((edge, index) => {
    const width = edgeLabel(edge).length * LABEL.characterWidth;
    // The heavier an edge, the straighter dagre keeps it.
    const label = { width, height: LABEL.height, labelpos: "c", weight: edge.limiting ? 8 : 1 };
    graph.setEdge(edge.from, edge.to, label, String(index));
  });
  runDagre(graph);

  // A tray can be very tall, so each gets a row of its own under the rest, and the limiting path stays on top.
  const rows = [...new Set(nodes.map(({ uri }) => graph.node(uri).y))].sort((a, b) => a - b);
  trays.forEach((tray, index) => {
    const columns = columnsOf(tray);
    graph.setNode(`tray ${index}`, {
      width: columns * (cardWidth + GAP) + GAP,
      height: TRAY_HEADING + Math.ceil(tray.members.length / columns) * (TRAY_CARD_HEIGHT + GAP),
    });
    const minlen = rows.length - rows.indexOf(graph.node(tray.parent).y) + index;
    graph.setEdge(tray.parent, `tray ${index}`, { minlen });
  });
  if (trays.length > 0) runDagre(graph);

  const boxOf = (id: string): Box => {
    const { x, y, width, height } = graph.node(id);
    return { x: x - width / 2, y: y - height / 2, width, height };
  };
  const result: Layout = {
    width: graph.graph().width,
    height: graph.graph().height,
    cards: nodes.map((node) => ({ ...boxOf(node.uri), node })),
    trays: [],
    links: edges.map((edge, index) => {
      const { points, x, y } = graph.edge(edge.from, edge.to, String(index));
      const text = edgeLabel(edge);
      return { edge, points: anchor(points, boxOf(edge.from), boxOf(edge.to)), label: { x, y, text } };
    }),
  };
  trays.forEach((tray, index) => {
    const box = boxOf(`tray ${index}`);
    result.trays.push({ ...box, nodes: tray.members.map(({ node }) => node) });
    const counted = tray.members.some(({ edge }) => edge.counted);
    result.links.push({
      edge: { from: tray.parent, to: `tray ${index}`, relation: "", cost: 0, counted, limiting: false },
      points: anchor(graph.edge(tray.parent, `tray ${index}`).points, boxOf(tray.parent), box),
    });
    tray.members.forEach((member, place) => {
      const x = box.x + GAP + (place % columnsOf(tray)) * (cardWidth + GAP);
      const y = box.y + TRAY_HEADING + Math.floor(place / columnsOf(tray)) * (TRAY_CARD_HEIGHT + GAP);
      result.cards.push({ x, y, width: cardWidth, height: TRAY_CARD_HEIGHT, ...member });
    });
  });
  return result;
}

export function edgeLabel({ relation, cost, counted }: MapEdge): string {
  // Evidence informs the artifact, against the direction of the arrow. Only a dependency has a penalty.
  if (relation === "informs" && cost === 0 && counted) return "informed by";
  return cost > 0 ? `${relation} −${formatScore(cost)}` : relation;
}

/** Dagre aims an edge at a box's centre. Leaving and entering upright, by the near side, reads better. */
function anchor(points: Point[], from: Box, to: Box): Point[] {
  const inner = points.slice(1, -1);
  const onSide = (box: Box, near: Point = box): Point => {
    const centre = box.x + box.width / 2;
    const reach = box.width / 2 - 20;
    const x = centre + Math.max(-reach, Math.min(reach, near.x - centre));
    return { x, y: near.y > box.y ? box.y + box.height : box.y };
  };
  return [onSide(from, inner[0]), ...inner, onSide(to, inner.at(-1))];
}
