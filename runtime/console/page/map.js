// An app's screens as a chart: a column for each number of taps from where the app begins.

import { h } from "./dom.js";

/**
 * @typedef {object} Screen
 * @property {string} id
 * @property {{ app: string, title: string | null }} signature
 * @property {{ to: string, failures: number }[]} edges
 */

const BOX = { width: 164, height: 38, letters: 20 };
const STEP = { x: 230, y: 54 };
const MARGIN = 24;

/** @param {Screen} screen */
export const titleOf = ({ id, signature }) => signature.title ?? `Untitled ${id}`;

/**
 * @param {string} app
 * @param {Screen[]} all Of every app, since a tap may lead to another.
 */
export function chart(app, all) {
  const columns = layOut(app, all);
  const rows = Math.max(...columns.map((column) => column.length));
  const places = new Map(
    columns.flatMap((column, depth) =>
      column.map((screen, place) => {
        const y = MARGIN + (place + (rows - column.length) / 2) * STEP.y;
        return [screen.id, { screen, x: MARGIN + depth * STEP.x, y }];
      }),
    ),
  );
  const arrows = [...places.values()].flatMap((from) =>
    from.screen.edges.map(({ to, failures }) => {
      const end = places.get(to);
      return (
        end &&
        h(failures > 0 ? "path.edge.failed" : "path.edge", {
          d: curve(from, end),
          "marker-end": "url(#head)",
        })
      );
    }),
  );
  const boxes = [...places.values()].map(({ screen, x, y }) => {
    const { id, signature } = screen;
    const letters = Array.from(titleOf(screen));
    return h(
      signature.app === app ? "g.place" : "g.place.foreign",
      { key: id },
      h("title", {}, `${letters.join("")} in ${signature.app}`),
      h("rect", { x, y, width: BOX.width, height: BOX.height, rx: 9 }),
      h(
        "text",
        { x: x + BOX.width / 2, y: y + BOX.height / 2 },
        letters.slice(0, BOX.letters).join(""),
        letters.length > BOX.letters && "…",
      ),
    );
  });
  const head = {
    id: "head",
    viewBox: "0 0 8 8",
    refX: 8,
    refY: 4,
    markerWidth: 6,
    markerHeight: 6,
    orient: "auto",
  };
  const size = {
    width: columns.length * STEP.x + MARGIN,
    height: (rows - 1) * STEP.y + BOX.height + 2 * MARGIN,
  };
  const drawing = h("svg.map", size, h("marker", head, h("path", { d: "M0 0l8 4-8 4z" })), arrows, boxes);
  return h("div.scrolls", { tabindex: 0, role: "group", "aria-label": `The map of ${app}` }, drawing);
}

/**
 * Breadth first, from the screens that the app's own taps lead to least.
 * @param {string} app
 * @param {Screen[]} all
 */
function layOut(app, all) {
  const unplaced = new Map(all.map((screen) => [screen.id, screen]));
  const own = all.filter((screen) => screen.signature.app === app);
  const waysIn = Map.groupBy(
    own.flatMap((screen) => screen.edges),
    (edge) => edge.to,
  );
  /** @type {(screen: Screen) => number} */
  const depth = (screen) =>
    Math.min(waysIn.get(screen.id)?.length ?? 0, 1) - screen.edges.length / all.length;
  /** @type {(ids: string[]) => Screen[]} */
  const take = (ids) =>
    ids.flatMap((id) => [unplaced.get(id) ?? []].flat().filter(() => unplaced.delete(id)));
  /** @type {Screen[][]} */
  const columns = [];
  for (const root of own.toSorted((one, other) => depth(one) - depth(other))) {
    for (let [level, column] = [take([root.id]), 0]; level.length > 0; column += 1) {
      (columns[column] ??= []).push(...level);
      const onward = level.filter((screen) => screen.signature.app === app).flatMap((screen) => screen.edges);
      level = take(onward.map((edge) => edge.to));
    }
  }
  return columns;
}

/** @type {(from: { x: number, y: number }, to: { x: number, y: number }) => string} */
function curve(from, to) {
  const bend = (STEP.x - BOX.width) / 2;
  // The way back runs a little lower, so that it does not hide the way there.
  const middle = BOX.height / 2 + (to.x < from.x ? 8 : 0);
  const [start, out] = to.x < from.x ? [from.x, -bend] : [from.x + BOX.width, bend];
  const [end, into] = to.x > from.x ? [to.x, -bend] : [to.x + BOX.width, bend];
  return `M${start} ${from.y + middle}C${start + out} ${from.y + middle} ${end + into} ${to.y + middle} ${end} ${to.y + middle}`;
}
