/** One session in the editor, step by step. `.ci/editors` installs what it needs, and runs it. */

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { test } from "node:test";
import { Editor } from "./editor";

const editor = new Editor();

const planted = '#!/bin/sh\necho "$@" >> "$(dirname "$0")/ran"\n';

async function preview(pass: string): Promise<void> {
  await editor.until(editor.page.getByPlaceholder("Pass to preview"), () => editor.run("irlens: Preview a Pass"));
  await editor.page.getByPlaceholder("Pass to preview").fill(pass);
  await editor.pick(pass);
}

/** At the end of the line that holds `place`, on the left of the preview. */
async function type(place: string, text: string): Promise<void> {
  await editor.until(editor.line(text.trim(), ".editor.original"), async () => {
    await editor.line(place, ".editor.original").click({ position: { x: 30, y: 5 } });
    await editor.page.keyboard.press("End");
    await editor.page.keyboard.insertText(text);
  });
}

async function revert(): Promise<void> {
  await editor.until(editor.page.locator(".tab.active:not(.dirty)"), () => editor.run("File: Revert File"));
}

async function apply(): Promise<void> {
  await editor.page.locator(".editor-actions").getByText("Apply").first().click();
  await editor.page.locator(".tab", { hasText: "↔" }).first().waitFor({ state: "hidden" });
}

const steps: Record<string, () => Promise<void>> = {
  "without the program, the user is told how to install it, and can choose it": async () => {
    const advice = editor.notification("pipx install");
    await advice.waitFor();
    await editor.photograph("missing");
    await advice.getByRole("button", { name: "Choose the Program" }).click();
    await editor.chooseFile(editor.write("../bin/exits", "#!/bin/sh\necho 'No module named irlens' >&2\n", 0o755));
  },

  "a program that exits at the start gets one plain message": async () => {
    const advice = editor.notification("exited as it started");
    await advice.waitFor();
    assert.equal(await editor.notification(/EPIPE|Code: |connection/i).count(), 0);
    await editor.photograph("exited");
    await advice.getByRole("button", { name: "Choose the Program" }).click();
    await editor.chooseFile(editor.program);
  },

  "a diagnostic is shown, and its hover explains it": async () => {
    await editor.page.locator(".squiggly-warning").first().waitFor();
    await editor.run("View: Close Primary Side Bar");
    const hover = editor.page.locator(".monaco-hover", { hasText: "maybe-uninit-read" }).filter({ hasText: "pod.type" });
    await editor.until(hover, async () => {
      await editor.goTo(13, 26);
      await editor.run("Show or Focus Hover");
    });
    await editor.photograph("hover");
    await editor.page.keyboard.press("Escape");
  },

  "a code action scalarizes the pod": async () => {
    const action = editor.page.locator(".action-widget .monaco-list-row.focused", { hasText: "Scalarize" });
    await editor.until(action, async () => {
      await editor.goTo(7, 7);
      await editor.page.keyboard.press("Control+Period");
    });
    await editor.page.keyboard.press("Enter");
    await editor.line("llzk.nondet").waitFor();
    await revert();
  },

  "a double click on a lens applies it once, and its note is shown": async () => {
    await editor.page.locator(".codelens-decoration a", { hasText: "can be scalarized" }).dblclick();
    await editor.notification(/Line 13: /).waitFor();
    await editor.line("llzk.nondet").waitFor();
    assert.equal(await editor.notification(/Code: |refused|changed meanwhile/).count(), 0);
    await editor.run("Notifications: Clear All Notifications");
    await revert();
  },

  "the pass preview opens at the cursor, and follows typing": async () => {
    await editor.goTo(12, 5);
    await preview("pod-to-scalar");
    await editor.line("llzk.nondet", ".editor.modified").waitFor();
    await editor.page.locator(".editor.modified .line-insert").first().waitFor();
    await editor.status("Ln 12, Col 5").waitFor();
    await editor.status(/notes? in Problems/).waitFor();
    await editor.photograph("preview");
    await editor.page.setViewportSize({ width: 800, height: 520 });
    await type("origin", " Typed.");
    await editor.line("Typed.", ".editor.modified").waitFor();
    assert.equal(await editor.page.locator(".monaco-diff-editor.side-by-side").count(), 1);
    await editor.page.setViewportSize({ width: 1360, height: 520 });
  },

  "saving in the preview saves the user's text": async () => {
    await editor.page.keyboard.press("Control+S");
    await editor.eventually("the file is saved", () => editor.read("slope.llzk").includes("Typed."));
    assert.match(editor.read("slope.llzk"), /pod\.read/);
    assert.equal(await editor.page.locator(".quick-input-widget:visible").count(), 0);
  },

  "Apply works right after a keystroke": async () => {
    await type("origin", " Again.");
    await apply();
    await editor.line("llzk.nondet").waitFor();
    await editor.line("Again.").waitFor();
    await editor.run("Notifications: Clear All Notifications");
  },

  "the preview shows both files of a rewrite, and Apply changes both": async () => {
    await editor.open("library.llzk");
    await preview("pod-to-scalar");
    await editor.line(/@first\(%\w+,/, ".editor.modified").waitFor();
    await editor.page.locator(".tab", { hasText: "user.llzk ↔" }).waitFor();
    await editor.photograph("two-files");
    await apply();
    await editor.run("File: Save All");
    await editor.eventually("both are saved", () => !/pod\./.test(editor.read("library.llzk") + editor.read("user.llzk")));
    await editor.run("View: Close Editors in Other Groups");
  },

  "an MLIR file that is marked as LLZK is taken for it": async () => {
    await editor.open("marked.mlir");
    await editor.line("global.def").waitFor();
    await editor.status("LLZK").waitFor();
  },

  "the timeline marks an unwritten read, redraws for another parameter value, and jumps on a click": async () => {
    await editor.open("totals.llzk");
    await editor.goTo(11, 7);
    await editor.run("irlens: Show Zone Timeline");
    await editor.panel().locator(".unwritten-read.current").waitFor();
    const writes = editor.panel().locator('.write[data-line="14"]');
    assert.equal(await writes.count(), 3);
    await editor.panel().getByLabel("%n =").fill("6");
    await writes.nth(4).waitFor();
    await editor.photograph("zones");
    await editor.until(editor.status("Ln 14, Col 7"), () => writes.last().click());
  },

  "the timeline's names and a clicked mark stay in view": async () => {
    await editor.panel().getByLabel("%n =").fill("8");
    await editor.panel().getByRole("button", { name: "Zoom in" }).click({ clickCount: 3 });
    const mark = editor.panel().locator('.read[data-line="12"]').nth(6);
    await editor.until(editor.status("Ln 12, Col 7"), () => mark.click());
    await editor.panel().locator('.current.read[data-line="12"]').first().waitFor();
    const left = (element: Element) => element.getBoundingClientRect().left;
    assert.ok((await editor.panel().locator("#canvas svg").evaluate(left)) < 0);
    assert.ok((await editor.panel().getByText("%in[7]", { exact: true }).evaluate(left)) >= 0);
    assert.ok(await mark.evaluate((element) => element.getBoundingClientRect().right <= innerWidth));
    await editor.panel().getByRole("button", { name: "Fit" }).click();
  },

  "a parameter belongs to its function": async () => {
    await editor.run("View: Focus First Editor Group");
    await editor.open("sums.ll");
    await editor.panel().getByText("@prefix_sums").waitFor();
    assert.equal(await editor.panel().getByLabel("%n =").inputValue(), "4");
    await editor.open("totals.llzk");
    await editor.panel().getByText("for %n = 8").waitFor();
  },

  "the views follow the theme": async () => {
    const colour = () => editor.panel().locator("#canvas svg").evaluate((svg) => getComputedStyle(svg).color);
    const onDark = await colour();
    await editor.run("Toggle between Light/Dark Themes");
    await editor.panel().locator("body.vscode-light").waitFor();
    assert.notEqual(await colour(), onDark);
    await editor.photograph("zones-light");
    await editor.run("View: Close Editors in Other Groups");
    await editor.page.locator("iframe.webview").waitFor({ state: "detached" });
  },

  "the graph shows the loop, follows the cursor and jumps on a click": async () => {
    await editor.open("sums.ll");
    await editor.run("irlens: Show Control-Flow Graph");
    await editor.panel().getByText(/trip count .*%n/).waitFor();
    await editor.goTo(12, 3);
    await editor.panel().locator("text.current", { hasText: "%sum = add" }).waitFor();
    await editor.photograph("cfg-light");
    await editor.until(editor.status("Ln 19, Col 3"), () => editor.panel().getByText("ret void").click());
  },

  "the lens of an under-constrained struct opens its two witnesses": async () => {
    await editor.run("View: Close All Editor Groups");
    await editor.open("divide.llzk");
    await editor.page.locator(".codelens-decoration a", { hasText: "two witnesses" }).click();
    await editor.panel().locator("#canvas").locator("text", { hasText: "quotient" }).first().waitFor();
    await editor.photograph("witnesses");
    await editor.run("View: Close All Editor Groups");
  },

  "a dump in a text file is stepped through, and a line is traced to its pass": async () => {
    const diff = (pass: string) => editor.page.locator(".tab", { hasText: `${pass} on` });
    await editor.open("passes.txt");
    await editor.status("LLVM IR").waitFor();
    await editor.goTo(3, 1);
    await editor.run("irlens: Next Change of This Function");
    await diff("SROAPass").waitFor();
    await editor.line("alloca", ".editor.original").waitFor();
    await editor.status("Ln 11, Col 1").waitFor();
    await editor.photograph("dump");
    await editor.run("irlens: Next Change of This Function");
    await editor.line("shl", ".editor.modified").waitFor();
    await diff("SROAPass").waitFor({ state: "hidden" });
    await editor.run("irlens: Previous Change of This Function");
    await diff("InstCombinePass").waitFor({ state: "hidden" });
    await editor.goTo(25, 3);
    await editor.run("irlens: Which Pass Produced This Line?");
    await editor.notification("InstCombinePass").waitFor();
    await diff("SROAPass").waitFor({ state: "hidden" });
    await editor.run("View: Close All Editor Groups");
  },

  "bitcode opens as text that the server explains, and corrupt bitcode as a message": async () => {
    execFileSync("opt-22", ["sums.ll", "-o", "compiled.bc"], { cwd: editor.workspace });
    await editor.open("compiled.bc");
    await editor.line(/runs.%n.-.1.times/).waitFor();
    await editor.photograph("bitcode");
    writeFileSync(`${editor.workspace}/cut.bc`, readFileSync(`${editor.workspace}/compiled.bc`).subarray(0, 100));
    await editor.open("cut.bc");
    await editor.panel().getByText("llvm-dis").waitFor();
    await editor.photograph("corrupt");
    await editor.run("View: Close All Editor Groups");
  },

  "a pipeline of opt is previewed": async () => {
    await editor.open("sums.ll");
    await preview("A pipeline of opt");
    await editor.page.getByPlaceholder("instcombine,gvn").fill("instcombine");
    await editor.page.keyboard.press("Enter");
    await editor.line("align", ".editor.modified").waitFor();
    await editor.run("View: Close All Editor Groups");
  },

  "saving adds the verdict of the user's verifier": async () => {
    await editor.open("sums.ll");
    await editor.goTo(5, 1);
    await editor.page.keyboard.insertText(" ");
    await editor.until(editor.page.locator(".squiggly-error").first(), () => editor.page.keyboard.press("Control+S"));
    await editor.run("View: Close All Editor Groups");
  },

  "completion opens for an op that is typed at speed": async () => {
    await editor.open("totals.llzk");
    await editor.goTo(12, 1);
    for (const key of ["End", "Enter"]) await editor.page.keyboard.press(key);
    await editor.page.keyboard.type("%z = felt.mu");
    await editor.page.locator(".suggest-widget.visible", { hasText: "felt.mul" }).waitFor();
    await editor.page.keyboard.press("Escape");
    await revert();
  },

  "after a restart the server answers again": async () => {
    await editor.open("sums.ll");
    await editor.until(editor.page.locator(".squiggly-error").first(), async () => {
      await editor.run("irlens: Restart the Server");
      await editor.goTo(12, 19);
      await editor.page.keyboard.insertText("x");
    });
  },

  "the workspace has chosen no program, until it is trusted": async () => {
    assert.equal(editor.read(".venv/bin/ran"), "");
    await editor.run("Workspaces: Manage Workspace Trust");
    await editor.page.locator(".workspace-trust-editor .monaco-button", { hasText: /^Trust/ }).first().click();
    await editor.eventually("the workspace's program is run", () => editor.read(".venv/bin/ran").startsWith("serve"));
  },
};

test("the packaged extension in code-server", { timeout: 1_200_000 }, async (context) => {
  context.after(() => editor.stop());
  const program = editor.write(".venv/bin/irlens", planted, 0o755);
  const keys = ["server.path", "verifyWith.llzk", "verifyWith.llvm", "programs.opt", "programs.llvm-dis"];
  editor.write(".vscode/settings.json", JSON.stringify(Object.fromEntries(keys.map((key) => [`irlens.${key}`, program]))));
  const verifier = editor.write("../bin/verifier", '#!/bin/sh\necho "<stdin>:3:3: error: no" >&2\nexit 1\n', 0o755);
  const own = { "irlens.programs.opt": "opt-22", "irlens.verifyWith.llvm": verifier };
  editor.write("../data/Machine/settings.json", JSON.stringify(own));
  await editor.start("../tests/editors/workspace", "slope.llzk");
  // The first two steps find the program. With STEPS, a regular expression, only the later ones that match follow.
  const wanted = Object.entries(steps).filter(([name], index) => index < 2 || name.match(process.env.STEPS ?? ""));
  for (const [name, step] of wanted) {
    const start = Date.now();
    try {
      await step();
      context.diagnostic(`ok, in ${Math.round((Date.now() - start) / 1000)} s: ${name}`);
    } catch (cause) {
      await editor.photograph("failure");
      throw new Error(`failed: ${name}`, { cause });
    }
  }
});
