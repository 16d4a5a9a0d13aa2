/** One session in the editor, step by step. `.ci/editors` installs what it needs, and runs it. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "./editor";

const editor = new Editor();

const steps: Record<string, () => Promise<void>> = {
  "a diagnostic is shown, and its hover explains it": async () => {
    const squiggle = await editor.page.locator(".squiggly-warning").first().boundingBox({ timeout: 120_000 });
    assert.ok(squiggle);
    await editor.run("View: Close Primary Side Bar");
    await editor.goTo(13, 26);
    await editor.run("Show or Focus Hover");
    await editor.page.locator(".monaco-hover", { hasText: "maybe-uninit-read" }).filter({ hasText: "pod.type" }).waitFor();
    await editor.photograph("hover");
    await editor.page.keyboard.press("Escape");
  },

  "a code action scalarizes the pod": async () => {
    await editor.goTo(7, 7);
    await editor.page.keyboard.press("Control+Period");
    await editor.page.locator(".action-widget .monaco-list-row.focused", { hasText: "Scalarize" }).waitFor();
    await editor.page.keyboard.press("Enter");
    await editor.line("llzk.nondet").waitFor();
    await editor.page.keyboard.press("Control+z");
    await editor.line("pod.new").waitFor();
  },

  "the pass preview follows typing, and applies": async () => {
    await editor.run("irlens: Preview a Pass");
    await editor.page.getByPlaceholder("Pass to preview").waitFor();
    await editor.pick("pod-to-scalar");
    await editor.line("llzk.nondet", ".editor.modified").waitFor();
    await editor.page.locator(".editor.modified .line-insert").first().waitFor();
    await editor.photograph("preview");
    await editor.line("origin", ".editor.original").click();
    await editor.page.keyboard.press("End");
    await editor.page.keyboard.insertText(" Typed.");
    await editor.line("Typed.", ".editor.modified").waitFor();
    await editor.page.locator(".editor-actions").getByText("Apply").click();
    await editor.page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
    await editor.line("llzk.nondet").waitFor();
  },

  "the graph shows the loop, follows the cursor and jumps on a click": async () => {
    await editor.open("sums.ll");
    await editor.run("irlens: Show Control-Flow Graph");
    await editor.panel().getByText("trip count %n - 1").waitFor();
    await editor.goTo(12, 3);
    await editor.panel().locator("text.current", { hasText: "%sum = add" }).waitFor();
    await editor.photograph("cfg");
    await editor.panel().getByText("ret void").click();
    await editor.page.locator(".statusbar", { hasText: "Ln 19, Col 3" }).waitFor();
    await editor.run("View: Close Editors in Other Groups");
  },

  "the timeline redraws for another parameter value, and jumps on a click": async () => {
    await editor.goTo(10, 3);
    await editor.run("irlens: Show Zone Timeline");
    const writes = editor.panel().locator('svg [data-line="13"]');
    await writes.first().waitFor();
    const count = await writes.count();
    const field = editor.panel().getByLabel("n =");
    await field.fill(String(Number(await field.inputValue()) + 3));
    await writes.nth(count).waitFor();
    await editor.photograph("zones");
    await writes.last().click();
    await editor.page.locator(".statusbar", { hasText: "Ln 13, Col 3" }).waitFor();
  },

  "the views follow the theme": async () => {
    const colour = () => editor.panel().locator("svg").evaluate((svg) => getComputedStyle(svg).color);
    const onDark = await colour();
    await editor.run("Toggle between Light/Dark Themes");
    await editor.panel().locator("body.vscode-light").waitFor();
    assert.notEqual(await colour(), onDark);
    await editor.photograph("zones-light");
  },

  "after a restart the server answers again": async () => {
    await editor.run("irlens: Restart the Server");
    await editor.goTo(12, 19);
    await editor.page.keyboard.insertText("x");
    await editor.page.locator(".squiggly-error").first().waitFor();
  },
};

test("the packaged extension in code-server", { timeout: 280_000 }, async (context) => {
  context.after(() => editor.stop());
  await editor.start("../tests/editors/workspace", "slope.llzk");
  for (const [name, step] of Object.entries(steps)) {
    try {
      await step();
      context.diagnostic(`ok: ${name}`);
    } catch (cause) {
      await editor.photograph("failure");
      throw new Error(`failed: ${name}`, { cause });
    }
  }
});
