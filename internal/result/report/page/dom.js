// Elements, text and numbers. Strings only ever become text nodes, never markup.

const FONT = "Helvetica, Arial, sans-serif";
const INK = "#1c2530", SOFT = "#5d6875", RULE = "#dde2e8", MARK = "#d6451b";

const byId = id => document.getElementById(id);
const clamp = (x, lo, hi) => Math.min(Math.max(x, lo), hi);
const round = x => Math.round(x * 100) / 100;
const capital = text => text[0].toUpperCase() + text.slice(1);
const indexes = count => Array.from({ length: count }, (_, i) => i);

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    element.setAttribute(name, typeof value === "number" ? round(value) : value);
  }
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const button = (text, onclick) => Object.assign(html("button", { type: "button" }, text), { onclick });
const link = (text, onclick) => fill(button(text, onclick), { class: "link" }, []);

// A drawing carries its own style, so that it can be saved as it is.
function drawing(width, height, ...children) {
  return svg("svg", { width, height, viewBox: `0 0 ${round(width)} ${round(height)}`, "font-family": FONT, "font-size": 12, fill: INK },
    svg("rect", { width, height, fill: "#fff" }), children);
}

const ruler = document.createElement("canvas").getContext("2d");

function textWidth(text, size) {
  ruler.font = `${size}px ${FONT}`;
  return ruler.measureText(text).width;
}

// fitText drops the middle of a text that is too wide: labels often differ only at their ends.
function fitText(text, size, width) {
  const characters = [...text];
  for (let keep = characters.length >> 1; keep > 0 && textWidth(text, size) > width; keep--) {
    text = characters.slice(0, keep).join("") + "…" + characters.slice(-keep).join("");
  }
  return text;
}

const whole = n => n.toLocaleString("en-US");
const counted = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = share => `${Math.round(100 * share)}%`;

function digits(x, n) {
  const rounded = Number(x.toPrecision(n)), size = Math.abs(rounded);
  return size !== 0 && (size < 1e-4 || size >= 1e9) ? rounded.toExponential() : String(rounded);
}

// roundBelow returns the greatest of 1, 2, 5, 10, 20... that is at most x.
function roundBelow(x) {
  const power = 10 ** Math.floor(Math.log10(x));
  return power * ([5, 2].find(m => m * power <= x) ?? 1);
}

function timeUnit(seconds) {
  return seconds >= 7200 ? [3600, "h"] : seconds >= 180 ? [60, "min"] : seconds >= 1 ? [1, "s"] : [0.001, "ms"];
}

function duration(seconds, [size, unit] = timeUnit(seconds)) {
  return `${digits(seconds / size, 3)} ${unit}`;
}

function bytes(n) {
  const power = clamp(Math.floor(Math.log2(n) / 10), 0, 4);
  return `${digits(n / 1024 ** power, 3)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

// simplify lets a search ignore letter case, and take a space for an underscore.
const simplify = text => text.toLowerCase().replaceAll("_", " ");

const positionAt = (span, start, pixels, at) => clamp(Math.floor(span.lo + (at - start) / pixels * (span.hi - span.lo)), span.lo, span.hi - 1);

// pointIn gives the place of a mouse event in the units of a drawing.
function pointIn(picture, event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(picture.getScreenCTM().inverse());
}

// showTotals fills a list with large figures, each above its meaning.
function showTotals(list, totals) {
  fill(list, {}, totals.filter(Boolean).map(([figure, meaning]) => html("div", {}, html("dt", {}, figure), html("dd", {}, meaning))));
}

function showTip(event, lines) {
  const tip = byId("tip");
  tip.replaceChildren(...lines.filter(Boolean).map(line => html("div", {}, line)));
  tip.hidden = false;
  tip.style.left = "0";
  const beside = (at, size, room) => `${Math.max(0, at + 16 + size > room ? at - 16 - size : at + 16)}px`;
  tip.style.top = beside(event.clientY, tip.offsetHeight, innerHeight);
  tip.style.left = beside(event.clientX, tip.offsetWidth, innerWidth);
}

function hideTip() {
  byId("tip").hidden = true;
}

function saveDrawing(picture, name) {
  const file = new Blob([new XMLSerializer().serializeToString(picture)], { type: "image/svg+xml" });
  const anchor = html("a", { href: URL.createObjectURL(file), download: name });
  anchor.click();
  setTimeout(() => URL.revokeObjectURL(anchor.href), 60000);
}
