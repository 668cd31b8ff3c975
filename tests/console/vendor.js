// Copies Preact, at the version in package-lock.json, into the page, so that building tapgate needs no npm.

import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const vendor = new URL("../../runtime/console/page/vendor/", import.meta.url);

/** @param {string} path */
const read = (path) => readFileSync(new URL(`node_modules/preact/${path}`, import.meta.url), "utf8");

/** @type {(name: string, text: string) => void} */
const write = (name, text) => writeFileSync(new URL(name, vendor), text);

const { version } = JSON.parse(read("package.json"));
mkdirSync(vendor, { recursive: true });
write("LICENSE", read("LICENSE"));
for (const [name, folder] of Object.entries({ preact: "", hooks: "hooks/" })) {
  // A bare name would need an import map, which is an inline script to the content security policy.
  const code = read(`${folder}dist/${name}.mjs`)
    .replace('from"preact"', 'from"./preact.js"')
    .replace(/^\/\/# sourceMappingURL.*\n?/m, "");
  write(
    `${name}.js`,
    `// Preact ${version}, under the LICENSE beside it. Written by tests/console/vendor.js.\n${code}`,
  );
  write(
    `${name}.d.ts`,
    `export * from "../../../../tests/console/node_modules/preact/${folder}src/index";\n`,
  );
}
