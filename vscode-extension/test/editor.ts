/** A real editor: code-server with the packaged extension, on a free local port, seen through Chromium. */

import { execFileSync, spawn, type ChildProcess } from "node:child_process";
import { cpSync, existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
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
  "security.workspace.trust.startupPrompt": "never",
  "security.workspace.trust.banner": "never",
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
  readonly home = mkdtempSync(path.join(tmpdir(), "irlens-editor-"));
  readonly workspace = path.join(this.home, "circuits");
  private server?: ChildProcess;
  private browser?: Browser;

  /** The workspace is not trusted. */
  async start(fixtures: string, file: string): Promise<void> {
    const { workspace } = this;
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

  /** Waits for something that the page does not show, such as a file's content. */
  async eventually(what: string, holds: () => boolean): Promise<void> {
    const end = Date.now() + patience;
    while (!holds()) {
      if (Date.now() > end) throw new Error(`timed out waiting until ${what}`);
      await this.page.waitForTimeout(100);
    }
  }

  /** The `irlens` under test, which is not on the editor's PATH. */
  get program(): string {
    const [folder] = pathFolders.filter(hasIrlens);
    if (!folder) throw new Error("irlens is not on PATH");
    return path.resolve(folder, "irlens");
  }

  /** Paths count from the workspace. */
  write(file: string, text: string, mode?: number): string {
    const whole = path.resolve(this.workspace, file);
    mkdirSync(path.dirname(whole), { recursive: true });
    writeFileSync(whole, text, { mode });
    return whole;
  }

  read(file: string): string {
    const whole = path.resolve(this.workspace, file);
    return existsSync(whole) ? readFileSync(whole, "utf8") : "";
  }

  /** Answers the file dialog that is open. */
  async chooseFile(file: string): Promise<void> {
    const input = this.page.locator(".quick-input-box input");
    await this.entry("..").waitFor();
    await input.fill(file);
    await this.entry(path.basename(file)).waitFor();
    await this.page.locator(".quick-input-widget").getByRole("button", { name: "Choose" }).click();
  }

  notification(text: string | RegExp): Locator {
    return this.page.locator(".notifications-toasts .notification-list-item", { hasText: text });
  }

  status(text: string | RegExp): Locator {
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
    const PATH = pathFolders.filter((folder) => !hasIrlens(folder)).join(path.delimiter);
    const env = { ...process.env, PATH, VIRTUAL_ENV: "", CONDA_PREFIX: "", EXTENSIONS_GALLERY: "{}", VSCODE_CLI: "1" };
    execFileSync("code-server", [...flags, "--install-extension", path.resolve("irlens.vsix")], { env });
    flags.push("--bind-addr", "127.0.0.1:0", "--auth", "none", "--disable-proxy");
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
