/** The page of a picture's panel: shows the SVG, marks the cursor's line, and reports clicks. */

import type { Parameters, View } from "../protocol";
import type { FromPage, ToPage } from "./messages";

const editor = acquireVsCodeApi();
const canvas = part("canvas");
const zoomStep = 1.25;
const smallestLegibleScale = { graph: 0.7, table: 1 };
const largestAutomaticScale = 1.1;

let shownSvg = "";
let shownFields = "";
let shownLine = 0;
let clickedLine = 0;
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
  part("message").textContent = message ?? data?.notes?.join("\n") ?? "";
  showParameters(title, parameters ?? {}, data?.labels ?? {});
  if ((svg ?? "") === shownSvg) return;
  shownSvg = svg ?? "";
  shownLine = 0;
  canvas.replaceChildren(...(svg ? [new DOMParser().parseFromString(svg, "image/svg+xml").documentElement] : []));
  liftKey();
  resize();
}

/** Moves a picture's legend out of what scrolls, to where it wraps as text does. Its notes are in the message. */
function liftKey(): void {
  const svg = canvas.querySelector("svg");
  const key = svg?.querySelector<SVGGElement>(".key");
  part("key").replaceChildren();
  if (!svg || !key) return;
  for (const entry of key.querySelectorAll<SVGGElement>(".entry")) {
    const { x, y, width, height } = entry.getBBox();
    const own = svg.cloneNode() as SVGSVGElement;
    const size = { viewBox: `${x - 1} ${y - 1} ${width + 2} ${height + 2}`, width: width + 2, height: height + 2 };
    for (const [name, value] of Object.entries(size)) own.setAttribute(name, String(value));
    own.append(entry);
    part("key").append(own);
  }
  key.remove();
  svg.setAttribute("viewBox", key.dataset.rest ?? "");
}

/** Keeps the names of the rows and columns in view, by moving them as far as the picture has scrolled. */
function pin(): void {
  const svg = canvas.querySelector("svg");
  if (!svg) return;
  const [picture, frame] = [svg.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const scale = picture.width / svg.viewBox.baseVal.width;
  const [x, y] = [frame.left - picture.left, frame.top - picture.top].map((hidden) => Math.max(0, hidden) / scale);
  for (const { classList, style } of svg.querySelectorAll<SVGElement>(".pinned-x, .pinned-y")) {
    style.translate = `${classList.contains("pinned-x") ? x : 0}px ${classList.contains("pinned-y") ? y : 0}px`;
  }
}

/** Keeps the fields that are there, so that one being typed in keeps its focus. */
function showParameters(title: string | undefined, parameters: Parameters, labels: Record<string, string>): void {
  const names = Object.keys(parameters);
  const fields = () => [...part("parameters").querySelectorAll("input")];
  const wanted = JSON.stringify([title, names, labels]);
  if (wanted !== shownFields) {
    shownFields = wanted;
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
  const automatic = Math.max(smallestLegibleScale[svg.querySelector(".block") ? "graph" : "table"], fittingScale(svg));
  chosenScale = choose?.(chosenScale ?? automatic, fittingScale(svg)) ?? chosenScale;
  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute("width", String(width * (chosenScale ?? automatic)));
  svg.setAttribute("height", String(height * (chosenScale ?? automatic)));
  pin();
}

function markCursor(line: number): void {
  if (line === shownLine) return;
  shownLine = line;
  for (const element of canvas.querySelectorAll<SVGElement>("[data-line]")) {
    const { line: first, lastLine: last = first } = element.dataset;
    element.classList.toggle("current", Number(first) <= line && line <= Number(last));
  }
  const inner = canvas.querySelectorAll(".current .current, .mark.current");
  const marked = [...(inner.length ? inner : canvas.querySelectorAll(".current"))];
  // A line has a mark for each time that it runs. The one that was clicked must not be scrolled away.
  if (line !== clickedLine && !marked.some(isInView)) marked[0]?.scrollIntoView({ block: "center", inline: "center" });
  clickedLine = 0;
}

function isInView(element: Element): boolean {
  const [box, frame] = [element.getBoundingClientRect(), canvas.getBoundingClientRect()];
  const corner = canvas.querySelector(".pinned-x.pinned-y")?.getBoundingClientRect();
  const [left, top] = corner ? [corner.right, corner.bottom] : [frame.left, frame.top];
  return left <= box.right && box.left <= frame.right && top <= box.top && box.bottom <= frame.bottom;
}

window.addEventListener("message", ({ data }: MessageEvent<ToPage>) => {
  if (data.type === "draw") draw(data.view);
  else markCursor(data.line);
});
window.addEventListener("resize", () => resize());
canvas.addEventListener("click", ({ target }) => {
  const line = (target as Element).closest<SVGElement>("[data-line]")?.dataset.line;
  if (!line) return;
  clickedLine = Number(line);
  send({ type: "reveal", line: clickedLine });
});
canvas.addEventListener("scroll", pin);
canvas.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  resize((scale) => scale * zoomStep ** (-event.deltaY / 100));
});
part("smaller").addEventListener("click", () => resize((scale) => scale / zoomStep));
part("larger").addEventListener("click", () => resize((scale) => scale * zoomStep));
part("fit").addEventListener("click", () => resize((_, fitting) => fitting));
send({ type: "ready" });
