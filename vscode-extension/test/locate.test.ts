import assert from "node:assert/strict";
import { homedir } from "node:os";
import { test } from "node:test";
import { candidates, isProgram, type Surroundings } from "../src/locate";

const around: Surroundings = {
  setting: "",
  interpreter: "/envs/zk/bin/python",
  folders: ["/project"],
  isTrusted: true,
  environment: { PATH: ".:/project/tools:/usr/bin" },
};

test("the Python environment comes before PATH", () => {
  const found = candidates(around);
  assert.equal(found[0], "/envs/zk/bin/irlens");
  assert.ok(found.includes("/project/.venv/bin/irlens"));
  assert.equal(found.at(-1), "/usr/bin/irlens");
});

test("the setting is the only place tried", () => {
  const chosenBy = (setting: string) => candidates({ ...around, setting });
  assert.deepEqual(chosenBy("/opt/irlens"), ["/opt/irlens"]);
  assert.deepEqual(chosenBy("~/bin/irlens"), [`${homedir()}/bin/irlens`]);
  assert.deepEqual(chosenBy("${workspaceFolder}/env/irlens"), ["/project/env/irlens"]);
  assert.deepEqual(chosenBy("irlens-dev"), ["/project/tools/irlens-dev", "/usr/bin/irlens-dev"]);
});

test("an untrusted workspace supplies no program", () => {
  const untrusted = { ...around, isTrusted: false };
  assert.deepEqual(candidates(untrusted), ["/usr/bin/irlens"]);
  for (const setting of ["./irlens", "../irlens", "${workspaceFolder}/irlens", "/project/irlens"]) {
    assert.deepEqual(candidates({ ...untrusted, setting }), []);
  }
});

test("only an executable file is a program", () => {
  assert.deepEqual([process.execPath, homedir(), __filename].map(isProgram), [true, false, false]);
});
