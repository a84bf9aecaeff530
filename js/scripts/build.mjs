// Builds every host in src/hosts/ and plotly.js into the Python package, replacing what was there.
import { execFileSync } from "node:child_process";
import { globSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, parse } from "node:path";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const STATIC = "../src/measure_widget/static";
const common = { bundle: true, format: "esm", target: "es2022", loader: { ".css": "text" } };
const hosts = globSync("src/hosts/*.{ts,tsx}");
const lab = hosts.find((path) => parse(path).name === "lab");

const bundles = await Promise.all([
  build({
    ...common,
    entryPoints: [...hosts.filter((path) => path !== lab), "src/plotly/plotly.ts"],
    entryNames: "[name]",
    outdir: STATIC,
    minify: true,
    write: false,
  }),
  build({ entryPoints: ["src/panel/panel.css"], outdir: STATIC, minify: true, write: false }),
]);
const files = bundles
  .flatMap((bundle) => bundle.outputFiles)
  .map(({ path, contents }) =>
    basename(path) === "plotly.js"
      ? [`${path}.gz`, gzipSync(contents, { level: 9 })]
      : [path, contents],
  );
rmSync(STATIC, { recursive: true, force: true });
mkdirSync(STATIC, { recursive: true });
for (const [path, contents] of files) writeFileSync(path, contents);

if (lab) {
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
}
