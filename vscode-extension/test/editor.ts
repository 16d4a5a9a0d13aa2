/** A real editor: code-server with the packaged extension, on a free local port, seen through Chromium. */

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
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
  "window.commandCenter": false,
  "workbench.activityBar.location": "hidden",
  "editor.stickyScroll.enabled": false,
  "editor.occurrencesHighlight": "off",
};
const browserFlags = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

const pathFolders = (process.env.PATH ?? "").split(path.delimiter);
const hasIrlens = (folder: string) => existsSync(path.join(folder, "irlens"));

// Generous, for a machine that is busy with other things. Nothing waits this long unless it fails.
const patience = 120_000;
const patienceWithOneTry = 10_000;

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
    this.page = await this.browser.newPage({ viewport: { width: 1360, height: 520 } });
    this.page.setDefaultTimeout(patience);
    const payload = JSON.stringify([["openFile", `vscode-remote://${host}${workspace}/${file}`]]);
    await this.page.goto(`http://${host}/?${new URLSearchParams({ folder: workspace, payload }).toString()}`);
  }

  async stop(): Promise<void> {
    await this.browser?.close();
    if (this.server?.pid) process.kill(-this.server.pid, "SIGKILL");
    rmSync(this.home, { recursive: true, force: true, maxRetries: 5 });
  }

  /** Repeats a harmless gesture until `result` shows: a key is lost if it comes while the focus is moving. */
  async until(result: Locator, gesture: () => Promise<void>): Promise<void> {
    const end = Date.now() + patience;
    for (;;) {
      try {
        await gesture();
        await result.waitFor({ timeout: patienceWithOneTry });
        return;
      } catch (error) {
        if (Date.now() > end) throw error;
        await this.page.keyboard.press("Escape");
      }
    }
  }

  /** Takes the entry that has `label` from the quick input that is open. */
  async pick(label: string): Promise<void> {
    await this.entry(label).click();
    await this.page.mouse.move(0, 0); // Else a tooltip opens for whatever was behind the list.
  }

  async run(command: string): Promise<void> {
    await this.choose(`>${command}`, command);
  }

  async goTo(line: number, column: number): Promise<void> {
    await this.until(this.status(`Ln ${line}, Col ${column}`), () => this.choose(`:${line}:${column}`, `line ${line}`));
  }

  async open(file: string): Promise<void> {
    await this.until(this.page.locator(".tab.active", { hasText: file }), () => this.choose(file, file));
  }

  /** Puts `irlens` on the editor's PATH, where it is not at first. */
  install(): void {
    const [folder] = pathFolders.filter(hasIrlens);
    if (!folder) throw new Error("irlens is not on PATH");
    symlinkSync(path.resolve(folder, "irlens"), path.join(this.home, "irlens"));
  }

  status(text: string): Locator {
    return this.page.locator(".statusbar", { hasText: text });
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

  private entry(label: string): Locator {
    return this.page.locator(".quick-input-list .monaco-list-row:visible", { hasText: label }).first();
  }

  private async choose(typed: string, label: string): Promise<void> {
    await this.until(this.entry(label), async () => {
      await this.page.keyboard.press("F1");
      await this.page.locator(".quick-input-box input").fill(typed, { timeout: patienceWithOneTry });
    });
    await this.pick(label);
  }

  private serve(): Promise<string> {
    mkdirSync(path.join(this.home, "data/User"), { recursive: true });
    writeFileSync(path.join(this.home, "data/User/settings.json"), JSON.stringify(settings));
    const flags = [
      ...["--config", path.join(this.home, "config.yaml"), "--user-data-dir", path.join(this.home, "data")],
      ...["--extensions-dir", path.join(this.home, "extensions"), "--disable-telemetry", "--disable-update-check"],
    ];
    // With VSCODE_CLI, extensions get our PATH and not a login shell's.
    const PATH = [this.home, ...pathFolders.filter((folder) => !hasIrlens(folder))].join(path.delimiter);
    const env = { ...process.env, PATH, VIRTUAL_ENV: "", CONDA_PREFIX: "", EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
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
