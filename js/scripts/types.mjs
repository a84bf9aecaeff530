// Prints the protocol's TypeScript types, from the pydantic models of the Python on the PATH.
import { execFileSync } from "node:child_process";
import { compile } from "json-schema-to-typescript";

const code = "from measure_widget.panel.protocol import schema; print(schema())";
const types = await compile(JSON.parse(execFileSync("python", ["-c", code])), "Protocol", {
  additionalProperties: false,
  bannerComment: "// Generated from measure_widget/panel/protocol.py by `npm run types`.",
});
process.stdout.write(types);
