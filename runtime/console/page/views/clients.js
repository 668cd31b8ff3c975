import { card, code, h, problem, row, show, time } from "../dom.js";
import { ask } from "../host.js";
import { button, copyable, field, form, live, toggle } from "../live.js";

/** @typedef {{ url: string | null, problem: string | null, tokens: { client: string, created: string }[] }} Clients */

/** @type {() => Promise<Clients>} */
const load = () => ask("clients");

/** @type {(entry: object) => string} */
const configuration = (entry) => JSON.stringify({ mcpServers: { tapgate: entry } });

export function clients() {
  /** @type {{ client: string, token: string } | undefined} The host keeps only its hash. */
  let issued;
  const fresh = h("div.stack");
  /** @type {(operation: string, client: string) => Promise<void>} */
  const issue = async (operation, client) => {
    issued = { client, token: await ask(operation, { client }) };
    show(
      fresh,
      h("p.callout.good", {}, `The token of ${client}. It is shown only now.`),
      copyable(issued.token, "the token"),
    );
  };
  const http = live(
    async () => ({ ...(await load()), token: issued?.token ?? "TOKEN" }),
    ({ url, problem: cause, token }) => [
      row(
        [
          h("h2", {}, "Over HTTP"),
          h(
            "p.muted",
            {},
            url
              ? ["Serving at ", code(url), ", to holders of a token."]
              : "For clients on this machine that cannot start a program.",
          ),
        ],
        toggle("Serve HTTP", Boolean(url ?? cause), (on) => ask("http", { on })),
      ),
      cause && problem(cause),
      url &&
        copyable(
          configuration({ type: "http", url, headers: { Authorization: `Bearer ${token}` } }),
          "the HTTP configuration",
        ),
    ],
  );
  /** @param {string} client */
  const revoke = async (client) => {
    await ask("revoke_token", { client });
    if (issued?.client !== client) return;
    issued = undefined;
    show(fresh);
  };
  const tokens = live(load, (all) =>
    all.tokens.map(({ client, created }) => {
      const options = { about: client, confirm: `The token that ${client} has now will stop working.` };
      return row(
        [h("strong", {}, client), h("p.muted", {}, "Issued ", time(created))],
        button("Rotate", () => issue("rotate_token", client), options),
        button("Revoke", () => revoke(client), { ...options, tone: "danger" }),
      );
    }),
  );
  const creator = form(
    "Create a token",
    [field("Client's name", "client", { required: true })],
    ({ client }) => issue("create_token", client),
  );
  return [
    card(
      "Over stdio",
      h(
        "p.muted",
        {},
        "Needs no token. ",
        code("tapgate setup CLIENT"),
        " writes this into a client's configuration for you.",
      ),
      copyable(configuration({ command: "tapgate", args: ["stdio"] }), "the stdio configuration"),
    ),
    h("section.card", {}, http),
    card("Tokens", tokens, fresh, creator),
  ];
}
