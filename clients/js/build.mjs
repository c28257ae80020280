// Builds the copy of the client that ships in the Python package. With --check, fails if that copy is out of date.

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

process.chdir(fileURLToPath(new URL(".", import.meta.url)));
const SHIPPED = "../../src/tickwire/transport/web/client";
const BANNER = "// The tickwire browser client, built from clients/js. MIT licence.";

function script() {
  const options = { bundle: true, format: "esm", target: "es2022", minify: true, lineLimit: 160, write: false };
  return buildSync({ ...options, entryPoints: ["src/index.ts"], banner: { js: BANNER } }).outputFiles[0].text;
}

/** The three public modules import only each other, so their declarations can simply be joined. */
function declarations() {
  const flags = "--noEmit false --declaration --emitDeclarationOnly --rootDir src --outDir build/types".split(" ");
  execFileSync(process.execPath, ["node_modules/typescript/bin/tsc", ...flags], { stdio: "inherit" });
  const parts = ["api", "errors", "index"].map((name) => readFileSync(`build/types/${name}.d.ts`, "utf8"));
  return [`${BANNER}\n`, ...parts].join("").replace(/^.* from "\.\/\w+";\n/gm, "");
}

for (const [name, text] of Object.entries({ "tickwire.js": script(), "tickwire.d.ts": declarations() })) {
  const path = `${SHIPPED}/${name}`;
  if (!process.argv.includes("--check")) {
    writeFileSync(path, text);
  } else if (!existsSync(path) || readFileSync(path, "utf8") !== text) {
    console.error(`${path} does not match its source; run "npm run build" in clients/js`);
    process.exitCode = 1;
  }
}
