/** The page of a picture's panel: shows the SVG, marks the cursor's line, and reports clicks. */

import type { Parameters, View } from "../protocol";
import type { FromPage, ToPage } from "./messages";

const editor = acquireVsCodeApi();
const canvas = part("canvas");
const zoomStep = 1.25;
const smallestLegibleScale = 0.7;
const largestAutomaticScale = 1.1;

let shownSvg = "";
let shownLine = 0;
/** Undefined while the picture fits itself to the panel. */
let chosenScale: number | undefined;

function part(id: string): HTMLElement {
  return document.getElementById(id) as HTMLElement;
}

function send(message: FromPage): void {
  editor.postMessage(message);
}

function draw({ title, svg, parameters, data, message }: View): void {
  part("title").textContent = title ?? "";
  part("message").textContent = message ?? "";
  showParameters(parameters ?? {}, data?.labels ?? {});
  if ((svg ?? "") === shownSvg) return;
  shownSvg = svg ?? "";
  shownLine = 0;
  canvas.replaceChildren(...(svg ? [new DOMParser().parseFromString(svg, "image/svg+xml").documentElement] : []));
  resize();
}

/** Keeps the fields that are there, so that one being typed in keeps its focus. */
function showParameters(parameters: Parameters, labels: Record<string, string>): void {
  const names = Object.keys(parameters);
  const fields = () => [...part("parameters").querySelectorAll("input")];
  if (String(fields().map((input) => input.name)) !== String(names)) {
    part("parameters").replaceChildren(...names.map((name) => field(name, labels[name] ?? name)));
  }
  for (const input of fields()) {
    if (input !== document.activeElement) input.value = String(parameters[input.name]);
  }
}

function field(name: string, shown: string): HTMLElement {
  const input = Object.assign(document.createElement("input"), { type: "number", name });
  input.addEventListener("input", () => {
    if (Number.isSafeInteger(input.valueAsNumber)) {
      send({ type: "parameters", parameters: { [name]: input.valueAsNumber } });
    }
  });
  const label = document.createElement("label");
  label.append(`${shown} = `, input);
  return label;
}

function fittingScale(svg: SVGSVGElement): number {
  return Math.min(largestAutomaticScale, (canvas.clientWidth - 24) / svg.viewBox.baseVal.width);
}

function resize(choose?: (current: number, fitting: number) => number): void {
  const svg = canvas.querySelector("svg");
  if (!svg) return;
  const automatic = Math.max(smallestLegibleScale, fittingScale(svg));
  chosenScale = choose?.(chosenScale ?? automatic, fittingScale(svg)) ?? chosenScale;
  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute("width", String(width * (chosenScale ?? automatic)));
  svg.setAttribute("height", String(height * (chosenScale ?? automatic)));
}

function markCursor(line: number): void {
  if (line === shownLine) return;
  shownLine = line;
  for (const element of canvas.querySelectorAll<SVGElement>("[data-line]")) {
    const { line: first, lastLine: last = first } = element.dataset;
    element.classList.toggle("current", Number(first) <= line && line <= Number(last));
  }
  const marked = canvas.querySelector(".current .current") ?? canvas.querySelector(".current");
  marked?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.type === "draw") draw(data.view);
  else markCursor(data.line);
});
window.addEventListener("resize", () => resize());
canvas.addEventListener("click", ({ target }) => {
  const line = (target as Element).closest<SVGElement>("[data-line]")?.dataset.line;
  if (line) send({ type: "reveal", line: Number(line) });
});
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  resize((scale) => scale * zoomStep ** (-event.deltaY / 100));
});
part("smaller").addEventListener("click", () => resize((scale) => scale / zoomStep));
part("larger").addEventListener("click", () => resize((scale) => scale * zoomStep));
part("fit").addEventListener("click", () => resize((_, fitting) => fitting));
send({ type: "ready" });
