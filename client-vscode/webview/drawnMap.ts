// What the graph draws: the server's nodes and edges, and a placeholder for each broken link.
import type { MapEdge, MapNode, TrustMap } from "../src/protocol";

export interface MissingNode {
  role: "missing";
  /** Not a file URI. It only connects the node to its edge. */
  uri: string;
  id: string;
  link: { uri: string; line: number };
  counted: false;
  limiting: false;
}

export type DrawnNode = MapNode | MissingNode;

export interface DrawnMap {
  subject: string;
  nodes: DrawnNode[];
  edges: MapEdge[];
}

export function drawnMap({ subject, nodes, edges, broken_links = [] }: TrustMap): DrawnMap {
  const drawn: DrawnMap = { subject, nodes: [...nodes], edges: [...edges] };
  const leftOut = { counted: false, limiting: false } as const;
  for (const [index, { target, relation, line }] of broken_links.entries()) {
    const uri = `missing ${index}`;
    drawn.nodes.push({ role: "missing", uri, id: target, link: { uri: subject, line }, ...leftOut });
    drawn.edges.push({ from: subject, to: uri, relation, cost: 0, ...leftOut });
  }
  return drawn;
}
