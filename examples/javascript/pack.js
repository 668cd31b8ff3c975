// The `audit` pack: finds controls that are hard to use with a screen reader or a finger.

import { read } from "tapgate:host/screen@0.1.0";

/** @import { Node, Snapshot } from "tapgate:host/screen@0.1.0" */
/** @import { Reply } from "tapgate:host/types@0.1.0" */

// Android asks for 48 dp. The tree gives no density, so take a phone to be 420 dp wide: few are wider.
const SMALLEST_SHARE_OF_WIDTH = 48 / 420;

const manifest = {
  name: "audit",
  version: "0.1.0",
  description: "Checks a screen for common accessibility faults",
  tools: [
    {
      name: "check",
      description: "List the controls on the screen that have no label or are too small to tap.",
      effect: "read",
      uses: ["screen"],
      timeout_ms: 30_000,
      input_schema: {
        type: "object",
        properties: {
          smallest: {
            type: "integer",
            minimum: 1,
            description: "The least side of a control, in device pixels (default: about 48 dp on a phone)",
          },
        },
      },
    },
  ],
  prompts: [{ name: "review", description: "Review the screen's accessibility.", uses: ["screen"] }],
};

const REVIEW = "Review this phone screen for accessibility. Take a screenshot, then suggest a fix for each fault:";

/** @type {typeof import("tapgate:host/provider@0.1.0")} */
export const provider = {
  describe: () => JSON.stringify(manifest),

  call(name, json) {
    try {
      const findings = check(read(), JSON.parse(json));
      return reply(name === "review" ? `${REVIEW}\n${findings}` : findings, false);
    } catch (error) {
      // A capability's failure is thrown, as the error's payload.
      const failure = /** @type {{payload?: {message: string}}} */ (error).payload;
      return reply(failure?.message ?? String(error), true);
    }
  },
};

/**
 * @param {Snapshot} snapshot
 * @param {{smallest?: number}} options
 * @returns {string}
 */
function check({ display, windows, nodes }, { smallest }) {
  const least = smallest ?? Math.floor(Math.min(display.width, display.height) * SMALLEST_SHARE_OF_WIDTH);
  const labelled = labelledNodes(nodes);
  const controls = nodes.filter((node) => node.traits.clickable && windows[node.window].kind === "application");
  console.log(`Checking ${controls.length} controls against ${least} px.`);
  const faults = controls.flatMap((node) => {
    const name = [node.ref === undefined ? "" : `e${node.ref}`, JSON.stringify(node.id || node.class)].join(" ");
    const width = node.bounds.right - node.bounds.left;
    const height = node.bounds.bottom - node.bounds.top;
    const isSmall = Math.min(width, height) < least;
    if (isSmall && mayBeCutOff(node, nodes)) {
      return [];
    }
    return [
      ...(labelled.has(node) ? [] : [`${name} has no label`]),
      ...(isSmall ? [`${name} is only ${width}x${height} px`] : []),
    ];
  });
  return [`Controls: ${controls.length}. Faults: ${faults.length}.`, ...faults].join("\n");
}

/**
 * A row at the edge of a list reports only the part of it that shows.
 * @param {Node} node
 * @param {Node[]} nodes
 * @returns {boolean}
 */
function mayBeCutOff({ parent, bounds }, nodes) {
  while (parent !== undefined && !nodes[parent].traits.scrollable) {
    parent = nodes[parent].parent;
  }
  const list = parent === undefined ? undefined : nodes[parent].bounds;
  return list !== undefined && (bounds.top <= list.top || bounds.bottom >= list.bottom);
}

/**
 * A screen reader announces a control by its own label, or by the labels inside it.
 * @param {Node[]} nodes
 * @returns {Set<Node>}
 */
function labelledNodes(nodes) {
  const labelled = new Set(nodes.filter((node) => (node.text + node.description + node.hint).trim()));
  for (const node of nodes.toReversed()) {
    if (labelled.has(node) && !node.traits.clickable && node.parent !== undefined) {
      labelled.add(nodes[node.parent]);
    }
  }
  return labelled;
}

/**
 * @param {string} text
 * @param {boolean} isError
 * @returns {Reply}
 */
function reply(text, isError) {
  return { content: [{ tag: "text", val: text }], isError };
}
