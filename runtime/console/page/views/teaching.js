// The owner's own input on its way to a phone, and the routine that it may be teaching.

import { button, checkbox, field, form } from "../controls.js";
import { component, h, inWords, messageOf, muted, row } from "../dom.js";
import { inTurn } from "../hand.js";
import { ask } from "../host.js";
import { Lesson } from "../lesson.js";
import { Kept } from "../live.js";
import { notify } from "../notices.js";
/** @import { Input } from "../hand.js" */
/** @import { Step } from "../lesson.js" */

/** It outlasts the page, so that a look at another one loses no step. */
export const teaching = new Kept(
  /** @type {{ device: string, lesson: Lesson, isPicking: boolean } | null} */ (null),
);

/** @type {Map<string, (input?: Input) => Promise<void>>} */
const senders = new Map();

addEventListener("beforeunload", (event) => teaching.value?.lesson.steps.length && event.preventDefault());

/**
 * Resolves once the input, and all before it, has reached the phone.
 * @param {string} device
 * @param {Input} [input]
 */
export function send(device, input) {
  /** @param {unknown} error */
  const fail = (error) => notify(messageOf(error), "bad");
  const sender = senders.get(device) ?? inTurn((one) => deliver(device, one), fail);
  senders.set(device, sender);
  return sender(input);
}

/** @param {string} device */
export async function teach(device) {
  const lesson = new Lesson(await ask("apps"));
  await send(device);
  await ask("take_over", { device });
  teaching.set({ device, lesson, isPicking: false });
}

/** @type {(device: string, after?: string) => Promise<[string, any][]>} Keys and values, in order. */
export async function readLearned(device, after = "") {
  /** @type {[string, any][]} */
  const page = JSON.parse(await ask("learned", { device, after }));
  const last = page.at(-1);
  return last ? [...page, ...(await readLearned(device, last[0]))] : [];
}

/** @param {Step} step */
export const stepInWords = ({ tool, in_app, ...rest }) => [
  h("strong", {}, tool),
  " ",
  inWords(rest),
  typeof in_app === "string" && h("span.muted", {}, " in ", in_app),
];

export const lessonCard = component(() => {
  const taught = teaching.use();
  if (!taught) return null;
  const { device, lesson, isPicking } = taught;
  /** @type {(work: () => unknown) => Promise<void>} Inputs that are on their way come first. */
  const change = async (work) => {
    await send(device);
    work();
    redraw();
  };
  const steps = lesson.steps.map(({ key, step }, place) =>
    row(
      key,
      [h("span.muted", {}, `${place + 1}. `), stepInWords(step)],
      button("Remove", () => change(() => lesson.remove(key)), { tone: "quiet", about: `step ${place + 1}` }),
    ),
  );
  /** @param {Record<string, string>} values */
  const save = async ({ name, restart }) => {
    await send(device);
    const isKnown = (await readLearned(device, "routine/")).some(
      ([key, routine]) => key.startsWith("routine/") && routine.name.toLowerCase() === name.toLowerCase(),
    );
    if (isKnown && !confirm(`Replace the routine ${name}?`)) return false;
    await ask("save_routine", { device, routine: lesson.routine(name, Boolean(restart)) });
    teaching.set(null);
    notify(`Saved ${name}. Once you hand the phone back, any assistant can run it with run_routine.`);
  };
  const discarding = { tone: "danger", confirm: steps.length > 0 && "Discard these steps?" };
  return h(
    "section.card.lesson",
    { "aria-label": "New routine" },
    row(
      "",
      h("h2", {}, "A new routine"),
      button("Discard", () => teaching.set(null), discarding),
    ),
    muted(
      "Do the steps on the screen. What you type is not kept: whoever runs the routine gives a text for each {name}.",
    ),
    h("div", {}, steps),
    row(
      "",
      muted(
        isPicking
          ? "Now click what has to show. The phone is not touched."
          : "A check stops the routine unless something shows.",
      ),
      button("Point at a check", () => change(() => redraw({ isPicking: !isPicking })), {
        attributes: { "aria-pressed": isPicking },
      }),
    ),
    form("Add the check", [field("Text that has to show", "label", { required: true })], ({ label }) =>
      change(() => lesson.check({ label })),
    ),
    form(
      "Save the routine",
      [
        field("Routine's name", "name", { required: true, maxlength: 64 }),
        checkbox("Restart the apps that it opens", { name: "restart", defaultChecked: true }),
      ],
      save,
    ),
  );
});

/** @type {(device: string, input: Input) => Promise<void>} */
async function deliver(device, input) {
  const taught = teaching.value;
  if (taught?.device !== device || taught.lesson.continues(input)) return ask("input", { device, input });
  const at = input.tap?.at ?? input.swipe?.from ?? input.path?.[0][0];
  const isCheck = taught.isPicking && input.tap !== undefined;
  const control = await ask("control", { device, at });
  if (!isCheck) await ask("input", { device, input });
  const whyNot = isCheck ? taught.lesson.check(control) : taught.lesson.note(input, control);
  if (whyNot) notify(whyNot, "bad");
  redraw({ isPicking: taught.isPicking && !isCheck });
}

function redraw(changes = {}) {
  teaching.set(teaching.value && { ...teaching.value, ...changes });
}
