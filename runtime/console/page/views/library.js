import { button, choice, field, form, search, withValue } from "../controls.js";
import { badge, card, code, component, empty, facts, h, muted, time } from "../dom.js";
import { ask, media } from "../host.js";
import { shown, useLive } from "../live.js";
import { useAddress } from "../screen.js";
import { useLayoutEffect, useState } from "../vendor/hooks.js";
/** @import { Page } from "../main.js" */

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

/** An item's or a bundle's id, alone or in its link. */
const ID = /^(?:tapgate:\/\/(?:items|bundles)\/)?([ib]\d+)$/;

/** Where the owner left the list for an item. */
let left = { address: "#library", limit: ITEMS_A_PAGE, scrolled: 0 };

/** @param {Page & { key: number }} page It names an item, a bundle, or nothing for everything. */
export const library = ({ key, chosen }) =>
  chosen.startsWith("i") ? item({ key, id: chosen }) : shelf({ key, chosen });

const shelf = component(
  /** @param {{ chosen: string }} properties */
  ({ chosen }) => {
    const [place] = useState(left.address === location.hash ? left : { limit: ITEMS_A_PAGE, scrolled: 0 });
    const [words, setWords] = useState(new URLSearchParams(location.hash.split("?")[1]).get("words") ?? "");
    const [[bundle, setBundle], [limit, setLimit]] = [useState(chosen), useState(place.limit)];
    const address = `#library${bundle && `/${bundle}`}${words && `?${new URLSearchParams({ words })}`}`;
    useLayoutEffect(() => history.replaceState(null, "", address), [address]);
    const bundles = useLive(/** @returns {Promise<{ id: string, path: string }[]>} */ () => ask("bundles"));
    const load = async () => ({
      isNarrowed: Boolean(words || bundle),
      items: await find(words, bundle, limit + 1),
    });
    const found = useLive(load, { key: `${limit} ${address}` });
    useLayoutEffect(() => scrollTo(0, place.scrolled), [found.data === undefined]);
    /** @type {[string, string][]} */
    const choices = (bundles.data ?? []).map(({ id, path }) => [id, path]);
    const filters = h(
      "div.fields",
      { role: "search" },
      search("Search names, tags and text, or give an id or a link", words, setWords),
      choice("Bundle", "bundle", [["", "Everything"], ...choices], {
        value: bundle,
        onChange: withValue(setBundle),
      }),
    );
    const onClick = () => (left = { address, limit, scrolled: scrollY });
    const tiles = shown(found, ({ isNarrowed, items }) => {
      if (items.length === 0 && isNarrowed)
        return empty("Nothing matches", "Try fewer words, or another bundle.");
      if (items.length === 0)
        return empty(
          "Nothing is here",
          "A capture is kept when a tool such as ",
          code("screenshot"),
          " is called with ",
          code("save"),
          ".",
        );
      return [
        h("div.tiles", { onClick }, items.slice(0, limit).map(tile)),
        items.length > limit && button("Show more", () => setLimit(limit + ITEMS_A_PAGE)),
      ];
    });
    return [filters, tiles];
  },
);

/** @type {(words: string, bundle: string, limit: number) => Promise<Item[]>} */
async function find(words, bundle, limit) {
  /** @type {(query: object) => Promise<Item[]>} */
  const matching = (query) =>
    ask("search_library", { query: { words, bundle: bundle || null, limit, ...query } });
  const id = ID.exec(words.trim())?.[1];
  if (!id) return matching({});
  const named = id.startsWith("b")
    ? matching({ words: "", bundle: id })
    : ask("item", { id }).then(([one]) => [one]);
  // What looks like an id may be a word.
  return named.catch(() => matching({}));
}

/** @param {Item} item */
function tile({ id, name, kind, created, tags, excerpt }) {
  const cover = PICTURE.test(name) ? thumbnail({ id }) : h("p", {}, excerpt || kind);
  const about = [
    h("strong", {}, name),
    muted(kind, " · ", time(created)),
    h(
      "p.badges",
      {},
      tags.map((tag) => badge(tag)),
    ),
  ];
  return h(
    "a.card.tile",
    { key: id, href: `#library/${id}` },
    h("div.cover", {}, cover),
    h("div", {}, about),
  );
}

const thumbnail = component(
  /** @param {{ id: string }} properties */
  ({ id }) => {
    const { data, error } = useLive(() => media({ of: "thumbnail", id }), { once: true });
    const src = useAddress(data);
    return error ? h("p", {}, "No thumbnail") : src && h("img", { src, alt: "" });
  },
);

const item = component(
  /** @param {{ id: string }} properties */
  ({ id }) => {
    /** @type {(add: string[], remove: string[]) => Promise<void>} */
    const retag = (add, remove) => ask("edit_library", { edit: { Tag: { items: [id], add, remove } } });
    const remove = () => ask("delete_item", { id }).then(() => (location.hash = left.address));
    const loaded = useLive(/** @returns {Promise<[Item, string]>} */ () => ask("item", { id }));
    const details = shown(loaded, ([found, path]) => {
      const { name, link, kind, size, created, apps, tags, bundle_path } = found;
      return [
        card(
          name,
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
            tags.map((tag) =>
              h(
                "span",
                { key: tag },
                button(`Untag ${tag}`, () => retag([], [tag])),
              ),
            ),
            button("Delete", remove, { tone: "danger", confirm: `Delete ${name} for good?` }),
          ),
          form("Add the tag", [field("Tag", "tag", { required: true })], ({ tag }) => retag([tag], [])),
        ),
        card("Content", h("div.preview", {}, preview(found))),
      ];
    });
    return [h("a", { href: left.address }, "← Back to the library"), details];
  },
);

/** Only what cannot hold a script is shown: an item may have come from anywhere. */
const preview = component(
  /** @param {Item} item */
  ({ id, name, size }) => {
    /** @returns {Promise<{ text?: string, blob?: Blob }>} */
    const load = async () => {
      if (size > LARGEST_PREVIEW || ![PICTURE, VIDEO, TEXT].some((kind) => kind.test(name))) return {};
      const blob = await media({ of: "item", id });
      return TEXT.test(name) ? { text: await blob.slice(0, LONGEST_TEXT).text() } : { blob };
    };
    const loaded = useLive(load, { once: true });
    const src = useAddress(loaded.data?.blob);
    return shown(loaded, ({ text }) => {
      if (text !== undefined) return h("pre", {}, text, size > LONGEST_TEXT && "\n… The file has more.");
      if (!src) return muted("There is no preview of this file. Open it at the path above.");
      return PICTURE.test(name) ? h("img", { src, alt: name }) : h("video", { src, controls: true });
    });
  },
);
