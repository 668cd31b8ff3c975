import { badge, card, code, empty, facts, h, problem, show, time } from "../dom.js";
import { ask, media } from "../host.js";
import { button, field, form, live, refresh } from "../live.js";
import { picture } from "../screen.js";

/**
 * @typedef {object} Item
 * @property {string} id
 * @property {string} link
 * @property {string} name
 * @property {string} kind
 * @property {number} size
 * @property {string} created
 * @property {string[]} apps
 * @property {string[]} tags
 * @property {string | null} bundle_path
 * @property {string} excerpt
 */

const ITEMS_A_PAGE = 48;

/** A browser holds a preview in memory, and lays out text slowly. */
const LARGEST_PREVIEW = 200e6;
const LONGEST_TEXT = 200e3;

const PICTURE = /\.(jpe?g|png|gif|webp)$/i;
const VIDEO = /\.(mp4|webm)$/i;
const TEXT = /\.(txt|log|json|xml|md|csv)$/i;

/** @param {string} id An item's, a bundle's, or none for everything. */
export function library(id = "") {
  return id.startsWith("i") ? item(id) : shelf(id || null);
}

/** @param {string | null} bundle */
function shelf(bundle) {
  let limit = ITEMS_A_PAGE;
  const search = /** @type {HTMLInputElement} */ (
    h("input", { type: "search", "aria-label": "Search", placeholder: "Search names, tags and text" })
  );
  search.addEventListener("input", () => refresh());
  /** @type {() => Promise<{ id: string | null, path: string }[]>} */
  const loadBundles = async () => [{ id: null, path: "Everything" }, ...(await ask("bundles"))];
  const bundles = live(loadBundles, (all) =>
    h(
      "div.controls",
      {},
      all.map(({ id, path }) =>
        h("a.button", { href: `#library/${id ?? ""}`, "aria-current": id === bundle && "true" }, path),
      ),
    ),
  );
  /** @type {() => Promise<Item[]>} */
  const load = () => ask("search_library", { query: { words: search.value, bundle, limit: limit + 1 } });
  const found = live(load, (items) =>
    items.length === 0
      ? empty(
          "Nothing is here",
          "A capture is kept when a tool such as ",
          code("screenshot"),
          " is called with ",
          code("save"),
          ".",
        )
      : [
          h("div.tiles", {}, items.slice(0, limit).map(tile)),
          items.length > limit && button("Show more", () => (limit += ITEMS_A_PAGE)),
        ],
  );
  return [search, bundles, found];
}

/** @param {Item} item */
function tile({ id, name, kind, created, tags, excerpt }) {
  const cover = h("div.cover", {}, h("p", {}, excerpt || kind));
  if (PICTURE.test(name)) {
    media({ of: "thumbnail", id })
      .then((jpeg) => picture(jpeg, ""))
      .then(
        (image) => show(cover, image),
        () => show(cover, h("p", {}, "No thumbnail")),
      );
  }
  const about = [
    h("strong", {}, name),
    h("p.muted", {}, kind, " · ", time(created)),
    h(
      "p.badges",
      {},
      tags.map((tag) => badge(tag)),
    ),
  ];
  return h("a.card.tile", { href: `#library/${id}`, "data-key": id }, cover, h("div", {}, about));
}

/** @param {string} id */
function item(id) {
  /** @type {() => Promise<[Item, string]>} */
  const load = () => ask("item", { id });
  /** @type {(add: string[], remove: string[]) => Promise<void>} */
  const retag = (add, remove) => ask("edit_library", { edit: { Tag: { items: [id], add, remove } } });
  const remove = () => ask("delete_item", { id }).then(() => (location.hash = "library"));
  const details = live(load, ([{ name, link, kind, size, created, apps, tags, bundle_path }, path]) => [
    h("h2", {}, name),
    facts({
      Link: code(link),
      Kind: kind,
      Size: `${size.toLocaleString()} bytes`,
      Kept: time(created),
      Apps: apps.join(", "),
      Bundle: bundle_path,
      File: code(path),
    }),
    h(
      "div.controls",
      {},
      tags.map((tag) => button(`Untag ${tag}`, () => retag([], [tag]))),
      button("Delete", remove, { tone: "danger", confirm: `Delete ${name} for good?` }),
    ),
  ]);
  const content = h("div.preview");
  load()
    .then(([found]) => preview(found))
    .then(
      (shown) => show(content, shown),
      (error) => show(content, problem(error)),
    );
  const tagger = form("Add the tag", [field("Tag", "tag", { required: true })], ({ tag }) =>
    retag([tag], []),
  );
  return [
    h("a", { href: "#library" }, "← The whole library"),
    h("section.card", {}, details, tagger),
    card("Content", content),
  ];
}

/**
 * Only what cannot hold a script is shown: an item may have come from anywhere.
 * @param {Item} item
 */
async function preview({ id, name, size }) {
  if (size > LARGEST_PREVIEW || ![PICTURE, VIDEO, TEXT].some((kind) => kind.test(name))) {
    return h("p.muted", {}, "There is no preview of this file. Open it at the path above.");
  }
  const content = await media({ of: "item", id });
  if (PICTURE.test(name)) return picture(content, name);
  if (TEXT.test(name))
    return h(
      "pre",
      {},
      await content.slice(0, LONGEST_TEXT).text(),
      size > LONGEST_TEXT && "\n… The file has more.",
    );
  const source = URL.createObjectURL(content);
  addEventListener("hashchange", () => URL.revokeObjectURL(source), { once: true });
  return h("video", { src: source, controls: true });
}
