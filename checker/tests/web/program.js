import { spawnSync } from "node:child_process";
import { fileURLToPath } from "node:url";

/** The root of the repository. */
export const root = fileURLToPath(new URL("../../../", import.meta.url));

/** The path of a sample outcome. */
export const outcome = (name) => `${root}checker/tests/suite/outcomes/${name}.json`;

/** What the program prints. `TLATRACE` names the binary. */
export function tlatrace(...args) {
  const binary = process.env.TLATRACE ?? `${root}target/debug/tlatrace`;
  const { error, stdout } = spawnSync(binary, args, { cwd: root, encoding: "utf8", maxBuffer: Infinity });
  if (error) throw error;
  return stdout;
}
