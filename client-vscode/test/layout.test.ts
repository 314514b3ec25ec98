import assert from "node:assert/strict";
import { test } from "node:test";
import type { DrawnMap } from "../webview/drawnMap";
import { type Box, layOut } from "../webview/layout";
import { row } from "./rows";

/** Each link is `from>to`, with a `!` after it on the limiting path. The first id is the subject. */
function trustMap(links: string[]): DrawnMap {
  const edges = links.map((link) => {
    const [from = "", to = ""] = link.replace("!", "").split(">");
    return { from, to, relation: "informs", cost: 0.1, counted: true, limiting: link.endsWith("!") };
  });
  const ids = [...new Set(edges.flatMap(({ from, to }) => [from, to]))];
  const nodes = ids.map((id) => ({
    ...row(id, { uri: id }),
    role: "dependency" as const,
    score: null,
    note: null,
    counted: true,
    limiting: edges.some(({ from, to, limiting }) => limiting && [from, to].includes(id)),
  }));
  return { subject: ids[0] ?? "", nodes, edges };
}

function assertEveryCardIsClear(map: DrawnMap, width: number) {
  const layout = layOut(map, width);
  const overlap = (a: Box, b: Box) =>
    a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;
  assert.deepEqual(layout.cards.map(({ node }) => node.id).sort(), map.nodes.map(({ id }) => id).sort());
  assert.ok(layout.width <= width, `${layout.width} px does not fit in ${width}`);
  for (const card of layout.cards) {
    assert.equal(layout.cards.filter((other) => overlap(card, other)).length, 1, card.node.id);
  }
  for (const { x, y } of layout.links.flatMap(({ points }) => points)) assert.ok(Number.isFinite(x + y));
  return layout;
}

for (const width of [380, 560, 1200]) {
  test(`50 neighbours fit ${width} px at full size, under the limiting path`, () => {
    const neighbours = Array.from({ length: 49 }, (_, index) => `A>N${index}`);
    const { cards } = assertEveryCardIsClear(trustMap([...neighbours, "A>B!", "B>C!"]), width);
    const fromTop = cards.toSorted((a, b) => a.y - b.y).map(({ node }) => node.id);
    assert.deepEqual(fromTop.slice(0, 3), ["A", "B", "C"]);
  });
}

test("cycles, diamonds and repeated links are laid out", () => {
  assertEveryCardIsClear(trustMap(["A>B!", "B>A", "A>C", "A>C", "C>D", "B>D!"]), 700);
});
