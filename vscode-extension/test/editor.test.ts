/** One session in the editor, step by step. `.ci/editors` installs what it needs, and runs it. */

import assert from "node:assert/strict";
import { test } from "node:test";
import { Editor } from "./editor";

const editor = new Editor();

const steps: Record<string, () => Promise<void>> = {
  "without the program, the user is told how to install it": async () => {
    const advice = editor.page.locator(".notifications-toasts .notification-list-item", { hasText: "pipx install" });
    await advice.waitFor();
    await editor.photograph("missing");
    editor.install();
    await advice.getByRole("button", { name: "Try Again" }).click();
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
    await editor.until(editor.line("pod.new"), () => editor.run("File: Revert File"));
  },

  "the pass preview follows typing, and applies": async () => {
    await editor.run("irlens: Preview a Pass");
    await editor.page.getByPlaceholder("Pass to preview").waitFor();
    await editor.pick("pod-to-scalar");
    await editor.line("llzk.nondet", ".editor.modified").waitFor();
    await editor.page.locator(".editor.modified .line-insert").first().waitFor();
    await editor.photograph("preview");
    await editor.until(editor.line("Typed.", ".editor.original"), async () => {
      await editor.line("origin", ".editor.original").click();
      await editor.page.keyboard.press("End");
      await editor.page.keyboard.insertText(" Typed.");
    });
    await editor.line("Typed.", ".editor.modified").waitFor();
    await editor.page.locator(".editor-actions").getByText("Apply").click();
    await editor.page.locator(".monaco-diff-editor").waitFor({ state: "hidden" });
    await editor.line("llzk.nondet").waitFor();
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

  "the views follow the theme": async () => {
    const colour = () => editor.panel().locator("svg").evaluate((svg) => getComputedStyle(svg).color);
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

  "after a restart the server answers again": async () => {
    await editor.until(editor.page.locator(".squiggly-error").first(), async () => {
      await editor.run("irlens: Restart the Server");
      await editor.goTo(12, 19);
      await editor.page.keyboard.insertText("x");
    });
  },
};

test("the packaged extension in code-server", { timeout: 600_000 }, async (context) => {
  context.after(() => editor.stop());
  await editor.start("../tests/editors/workspace", "slope.llzk");
  for (const [name, step] of Object.entries(steps)) {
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
