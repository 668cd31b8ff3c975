// What a flow's scripts can use, as Maestro has it. The pack calls `__run` for each script.

/** @typedef {{method?: string, body?: unknown, headers?: object, multipartForm?: object}} RequestOptions */

(() => {
  const globals = /** @type {Record<string, unknown>} */ (/** @type {unknown} */ (globalThis));
  const host = /** @type {(name: string, json: string) => string} */ (globals.__host);
  /** @type {(name: string, argument: unknown) => unknown} */
  const ask = (name, argument) => JSON.parse(host(name, JSON.stringify(argument)));
  let scriptPath = "";

  /** @type {(value: unknown) => string} */
  const shown = (value) => {
    /** @type {(inner: unknown) => string} */
    const nested = (inner) => (typeof inner === "string" ? JSON.stringify(inner) : shown(inner));
    if (Array.isArray(value))
      return `${value.length > 1 ? `(${value.length})` : ""}[${value.map(nested).join(", ")}]`;
    if (typeof value !== "object" || value === null || value.toString !== Object.prototype.toString)
      return String(value);
    const entries = Object.entries(value).map(([key, inner]) => `${key}: ${nested(inner)}`);
    return `{${entries.join(", ")}}`;
  };

  /** @type {(...values: unknown[]) => unknown} */
  const print = (...values) => void ask("print", values.map(shown).join(" "));

  /** @type {(method?: string) => (url: string, options?: RequestOptions) => unknown} */
  const request = (method) => (url, options) =>
    ask("http", {
      url,
      method: method ?? options?.method ?? "GET",
      body: typeof options?.body === "string" ? options.body : null,
      headers: Object.entries(options?.headers ?? {}).map(([name, value]) => [name, String(value)]),
      form: options?.multipartForm,
      script: scriptPath,
    });

  /** @type {(call: (name: string, values: unknown[]) => unknown) => object} */
  const callable = (call) =>
    new Proxy(
      {},
      {
        get:
          (_, name) =>
          (/** @type {unknown[]} */ ...values) =>
            call(String(name), values),
      },
    );

  const maestro = { platform: "android", copiedText: /** @type {string | undefined} */ (undefined) };
  const given = {
    console: { log: print, info: print, warn: print, error: print, debug: print },
    faker: callable((group, patterns) =>
      patterns.length > 0
        ? ask(group, patterns)
        : callable((method, values) => ask(`${group}.${method}`, values)),
    ),
    http: {
      get: request("GET"),
      post: request("POST"),
      put: request("PUT"),
      delete: request("DELETE"),
      request: request(),
    },
    json: (/** @type {string} */ text) => JSON.parse(text),
    maestro,
    output: {},
    /** @type {(x: number, y: number) => string} */
    relativePoint: (x, y) => `${Math.ceil(x * 100)}%,${Math.ceil(y * 100)}%`,
  };

  // It sees the globals and nothing of this file. What a script declares ends with it.
  const evaluate = new Function("return eval(arguments[0])");
  /** @type {string | null} */
  let copied = null;

  /** @type {(source: string, json: string) => string} */
  const run = (source, json) => {
    /** @type {{env: Record<string, string>, copied: string | null, path: string}} */
    const scope = JSON.parse(json);
    for (const name of Object.keys(globals)) delete globals[name];
    Object.assign(globals, scope.env, given);
    if (scope.copied !== copied) maestro.copiedText = (copied = scope.copied) ?? undefined;
    scriptPath = scope.path;
    const value = evaluate(source);
    ask(
      "output",
      Object.entries(given.output).filter(([, inner]) => typeof inner === "string"),
    );
    // A file's last value is of no use, and may have no end.
    return scope.path.includes(".") ? "" : shown(value);
  };

  Object.defineProperty(globalThis, "__run", { value: run });
  // A name that nothing declares is undefined, so that `${NAME || "default"}` works.
  Object.setPrototypeOf(globalThis, new Proxy({}, { has: () => true }));
})();
