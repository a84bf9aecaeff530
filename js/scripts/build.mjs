// Builds every host in src/hosts/ and plotly.js into the Python package, replacing what was there.
import { execFileSync } from "node:child_process";
import { globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, parse } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const STATIC = "../src/measure_widget/static";
// As a first line, this has V8 compile all of a script off the main thread.
const EAGER = Buffer.from("//# allFunctionsCalledOnLoad\n");

/** Importing a style sheet gives its text, with its own imports in place. */
const cssAsText = {
  name: "css-as-text",
  setup: ({ onLoad }) =>
    onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const sheet = await build({ entryPoints: [path], bundle: true, minify: true, write: false });
      return { contents: sheet.outputFiles[0].text, loader: "text" };
    }),
};

const common = { bundle: true, format: "esm", target: "es2022", plugins: [cssAsText] };
const hosts = globSync("src/hosts/*.{ts,tsx}");
const lab = hosts.find((path) => parse(path).name === "lab");

const { outputFiles } = await build({
  ...common,
  entryPoints: [...hosts.filter((path) => path !== lab), "src/plotly/plotly.ts"],
  entryNames: "[name]",
  outdir: STATIC,
  minify: true,
  write: false,
});
const files = outputFiles.map(({ path, contents }) =>
  basename(path) === "plotly.js"
    ? [`${path}.gz`, gzipSync(Buffer.concat([EAGER, contents]), { level: 9 })]
    : [path, contents],
);
rmSync(STATIC, { recursive: true, force: true });
mkdirSync(STATIC, { recursive: true });
for (const [path, contents] of files) writeFileSync(path, contents);

// Not minified: that would strip the comment that keeps rspack away from `import(url)`.
await build({
  ...common,
  entryPoints: [lab],
  outfile: "lib/lab.js",
  external: ["@jupyterlab/*", "@lumino/*"],
});
const builder = "node_modules/@jupyter/builder/lib/build-labextension.js";
const core = "node_modules/@jupyterlab/core-meta/core.package.json";
execFileSync(process.execPath, [builder, "--core-package-file", core, "."], { stdio: "inherit" });
