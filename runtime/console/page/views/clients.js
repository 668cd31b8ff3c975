import { button, copyable, field, form, toggle } from "../controls.js";
import { card, code, component, h, muted, problem, row, time } from "../dom.js";
import { ask, command, flags } from "../host.js";
import { shown, useLive } from "../live.js";
import { useState } from "../vendor/hooks.js";

/** @typedef {{ client: string, created: string }} Token */
/** @typedef {{ url: string | null, problem: string | null, tokens: Token[] }} Clients */

/** @type {() => Promise<Clients>} */
const load = () => ask("clients");

/** @type {(entry: object) => string} */
const configuration = (entry) => JSON.stringify({ mcpServers: { tapgate: entry } });

export const clients = component(() => {
  // The host keeps only a token's hash.
  const [issued, setIssued] = useState(/** @type {(Partial<Token> & { secret: string }) | null} */ (null));
  /** @type {(operation: string, client: string) => Promise<void>} */
  const issue = async (operation, client) => {
    const secret = await ask(operation, { client });
    setIssued({ ...(await load()).tokens.find((token) => token.client === client), secret });
  };
  /** @param {Token} token */
  const line = ({ client, created }) => {
    const options = { about: client, confirm: `The token that ${client} has now will stop working.` };
    return row(
      client,
      [h("strong", {}, client), muted("Issued ", time(created))],
      button("Rotate", () => issue("rotate_token", client), options),
      button("Revoke", () => ask("revoke_token", { client }), { ...options, tone: "danger" }),
    );
  };
  const stdio = card(
    "Over stdio",
    muted(
      "Needs no token. ",
      code(command("setup CLIENT")),
      " writes this into a client's configuration for you.",
    ),
    copyable(configuration({ command: "tapgate", args: ["stdio", ...flags()] }), "the stdio configuration"),
  );
  const rest = shown(useLive(load), (all) => {
    // It may have been revoked or rotated anywhere.
    const isValid = all.tokens.some(
      ({ client, created }) => client === issued?.client && created === issued.created,
    );
    const fresh = isValid && issued;
    return [
      http(all, fresh ? fresh.secret : "TOKEN"),
      card(
        "Tokens",
        all.tokens.map(line),
        fresh && [
          h("p.callout.good", {}, `The token of ${fresh.client}. It is shown only now.`),
          copyable(fresh.secret, "the token"),
        ],
        form("Create a token", [field("Client's name", "client", { required: true })], ({ client }) =>
          issue("create_token", client),
        ),
      ),
    ];
  });
  return [stdio, rest];
});

/**
 * @param {Clients} clients
 * @param {string} token
 */
function http({ url, problem: cause }, token) {
  const purpose = url
    ? ["Serving at ", code(url), ", to holders of a token."]
    : "For clients on this machine that cannot start a program.";
  const entry = { type: "http", url, headers: { Authorization: `Bearer ${token}` } };
  return h(
    "section.card",
    {},
    row(
      "",
      [h("h2", {}, "Over HTTP"), muted(purpose)],
      toggle("Serve HTTP", Boolean(url ?? cause), (on) => ask("http", { on })),
    ),
    cause && problem(cause),
    url && copyable(configuration(entry), "the HTTP configuration"),
  );
}
