/** Finding the `irlens` program. Knows nothing of VS Code, so that it is tested without one. */

import { accessSync, constants, statSync } from "node:fs";
import { homedir } from "node:os";
import * as path from "node:path";

export interface Surroundings {
  /** The value of `irlens.server.path`. */
  setting: string;
  /** The interpreter chosen in the Python extension. */
  interpreter?: string;
  folders: string[];
  isTrusted: boolean;
  environment: NodeJS.ProcessEnv;
}

const isWindows = process.platform === "win32";
const program = isWindows ? "irlens.exe" : "irlens";
const scripts = isWindows ? "Scripts" : "bin";

/** The places to try, in order. If the setting names one, no other is tried. */
export function candidates(around: Surroundings): string[] {
  const found = around.setting
    ? configured(around)
    : [...(around.isTrusted ? inPythonEnvironment(around) : []), ...onPath(program, around)];
  return around.isTrusted ? found : found.filter((file) => !around.folders.some((folder) => holds(folder, file)));
}

export function isProgram(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

function configured(around: Surroundings): string[] {
  const file = around.setting.replace(/^~(?=[\\/])/, homedir).replace(/^\$\{workspaceFolder\}/, ".");
  if (path.isAbsolute(file)) return [file];
  if (path.basename(file) === file) return onPath(file === "irlens" ? program : file, around);
  return around.isTrusted ? around.folders.map((folder) => path.resolve(folder, file)) : [];
}

function inPythonEnvironment({ interpreter, folders, environment }: Surroundings): string[] {
  const roots = [
    ...folders.flatMap((folder) => [path.join(folder, ".venv"), path.join(folder, "venv")]),
    environment.VIRTUAL_ENV,
    environment.CONDA_PREFIX,
  ];
  // A conda interpreter on Windows lies above its scripts, not beside them.
  const beside = interpreter ? [path.dirname(interpreter), path.join(path.dirname(interpreter), scripts)] : [];
  const bins = [...beside, ...roots.flatMap((root) => (root ? [path.join(root, scripts)] : []))];
  return bins.map((bin) => path.join(bin, program));
}

function onPath(name: string, { environment }: Surroundings): string[] {
  const folders = (environment.PATH ?? "").split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  return folders.map((folder) => path.join(folder, name));
}

function holds(folder: string, file: string): boolean {
  const relative = path.relative(folder, file);
  return relative.split(path.sep)[0] !== ".." && !path.isAbsolute(relative);
}
