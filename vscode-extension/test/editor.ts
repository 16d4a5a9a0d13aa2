/** A real editor: code-server with the packaged extension, on a free local port, seen through Chromium. */

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import * as path from "node:path";
import { chromium, type Browser, type FrameLocator, type Locator, type Page } from "playwright-core";

const settings = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "workbench.layoutControl.enabled": false,
  "chat.disableAIFeatures": true,
  "editor.minimap.enabled": false,
  "editor.fontFamily": "DejaVu Sans Mono",
  "editor.fontSize": 13,
  "files.autoSave": "off",
  "git.enabled": false,
};
const browserFlags = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

export class Editor {
  page!: Page;
  private readonly home = mkdtempSync(path.join(tmpdir(), "irlens-editor-"));
  private server?: ChildProcess;
  private browser?: Browser;

  async start(fixtures: string, file: string): Promise<void> {
    const workspace = path.join(this.home, "circuits");
    cpSync(fixtures, workspace, { recursive: true });
    const host = await this.serve();
    this.browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: browserFlags });
    this.page = await this.browser.newPage({ viewport: { width: 1360, height: 560 } });
    this.page.setDefaultTimeout(60_000);
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${workspace}/${file}`]]);
    await this.page.goto(`http://${host}/?${new URLSearchParams({ folder: workspace, payload }).toString()}`);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid) process.kill(-this.server.pid, "SIGKILL");
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Types into the quick input that is open, and takes the entry that has `label`. */
  async pick(typed: string, label = typed): Promise<void> {
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: label }).first().click();
    await this.page.mouse.move(0, 0); // Else a tooltip opens for whatever was behind the list.
  }

  async run(command: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.pick(`>${command}`, command);
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.pick(`:${line}:${column}`, `line ${line}`);
  }

  async open(file: string): Promise<void> {
    await this.page.keyboard.press("F1");
    await this.pick(file);
    await this.page.locator(".tab.active", { hasText: file }).waitFor();
  }

  line(text: string | RegExp, within = ".editor-instance"): Locator {
    return this.page.locator(`${within} .view-line`, { hasText: text }).first();
  }

  /** The page of the one panel that is open. */
  panel(): FrameLocator {
    return this.page.frameLocator("iframe.webview.ready").frameLocator("#active-frame");
  }

  async photograph(name: string): Promise<void> {
    const folder = process.env.SCREENSHOTS;
    if (folder) await this.page.screenshot({ path: path.join(folder, `${name}.png`), animations: "disabled" });
  }

  private serve(): Promise<string> {
    mkdirSync(path.join(this.home, "data/User"), { recursive: true });
    writeFileSync(path.join(this.home, "data/User/settings.json"), JSON.stringify(settings));
    const flags = [
      ...["--config", path.join(this.home, "config.yaml"), "--user-data-dir", path.join(this.home, "data")],
      ...["--extensions-dir", path.join(this.home, "extensions"), "--disable-telemetry", "--disable-update-check"],
    ];
    // With VSCODE_CLI, extensions get our PATH and not a login shell's.
    const env = { ...process.env, EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
    execFileSync("code-server", [...flags, "--install-extension", path.resolve("irlens.vsix")], { env });
    flags.push("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy", "--disable-workspace-trust");
    const server = spawn("code-server", flags, { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
    this.server = server;
    return new Promise((resolve, reject) => {
      server.on("exit", () => reject(new Error("code-server exited")));
      server.stdout.on("data", (output: Buffer) => {
        const host = /HTTP server listening on http:\/\/(127\.0\.0\.1:\d+)/.exec(output.toString())?.[1];
        if (host) resolve(host);
      });
    });
  }
}
