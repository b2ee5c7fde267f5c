// Replays the frames that kstep drew. It computes nothing of the algorithms.
//
// The recording is JSON, deflated and in base64:
//
//   frames    a list of the frames below; `opening` is the number of the first to show
//   starts    the first parts of SVG elements, which say where they are
//   endings   their other parts, which say how they are painted
//   shared    values that several frames use, and refer to by number
//   images    WebP files in base64
//   fonts     font files in base64, by name
//
// A frame has:
//
//   starts, endings     the numbers of each element's two parts; a start is given as its distance from the last
//   step, seconds       its half-step, and how long it is shown when playing
//   caption             its lines
//   whole, main, side   the rectangles of the picture, of the plot and of the side column, which may be null
//   page                in a lesson: shared {number, heading, text}
//   panes               for each plot, what explains its points. `rows`, `places` and `scores` are shared, and
//                       have an entry for each point. Scores alternate between a cluster's id and its number as text

const FACES = {
  "fonts/text": ["Inter", "400"],
  "fonts/strong": ["Inter", "600"],
  "fonts/numbers": ["JetBrains Mono", "400"],
};
// In CSS pixels.
const MOUSE_REACH = 12;
const FINGER_REACH = 20;
const LEAST_SWIPE = 40;

const element = (id) => document.getElementById(id);
const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

async function readRecording() {
  const packed = new Blob([bytesOf(element("recording").textContent)]);
  return new Response(packed.stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

// If a font is refused, the browser's own takes its place.
function loadFonts(fonts) {
  return Promise.allSettled(Object.entries(fonts ?? {}).map(async ([name, base64]) => {
    const [family, weight] = FACES[name];
    document.fonts.add(await new FontFace(family, bytesOf(base64), { weight }).load());
  }));
}

const recording = await readRecording();
await loadFonts(recording.fonts);
const { frames, shared } = recording;
// They are all loaded now, so that playing does not flicker.
const images = recording.images.map((base64) => Object.assign(new Image(), { src: `data:image/webp;base64,${base64}` }));
const isLesson = "page" in frames[0];
const isThinned = frames.some((frame, at) => at > 0 && frame.step > frames[at - 1].step + 1);
const upright = matchMedia("(max-aspect-ratio: 9/10)");

let shown = 0; // the frame's number
let timer = null; // while playing
let chosen = null; // the point that is explained: {pane, row}

// Pages. A run counts as one page.

const pageOf = (at) => (isLesson ? shared[frames[at].page].number : 1);
const firstOfPage = (page) => frames.findIndex((_, at) => pageOf(at) === page);
const lastOfPage = (page) => frames.findLastIndex((_, at) => pageOf(at) === page);
const lastPage = pageOf(frames.length - 1);

// Drawing

function setText(id, text) {
  if (element(id).textContent !== text) element(id).textContent = text; // a screen reader would repeat it
}

function drawPicture(frame) {
  let start = 0;
  // kstep has escaped all the text in these parts.
  element("frame").innerHTML = frame.starts
    .map((distance, at) => recording.starts[(start += distance)] + recording.endings[frame.endings[at]])
    .join("");
  for (const image of element("frame").querySelectorAll("image")) image.setAttribute("href", images[image.dataset.number].src);
  document.body.classList.toggle("stacked", upright.matches);
  element("picture").setAttribute("viewBox", (upright.matches ? frame.main : frame.whole).join(" "));
  element("side").toggleAttribute("hidden", !frame.side);
  if (frame.side) element("side").setAttribute("viewBox", frame.side.join(" "));
}

function positionText(frame) {
  if (isLesson) return `Page ${pageOf(shown)} of ${lastPage}`;
  return `Half-step ${frame.step} of ${frames.at(-1).step}${isThinned ? `, ${frames.length} kept` : ""}`;
}

function show(at) {
  const rowsBefore = frames[shown].panes[0]?.rows;
  shown = Math.max(0, Math.min(frames.length - 1, at));
  const frame = frames[shown];
  if (frame.panes[0]?.rows !== rowsBefore) choose(null); // the lesson has opened other data
  drawPicture(frame);
  setText("headline", frame.caption[0] ?? "");
  setText("detail", frame.caption.slice(1).join(" "));
  setText("position", positionText(frame));
  element("slider").value = shown;
  element("slider").setAttribute("aria-valuetext", `${positionText(frame)}. ${frame.caption[0] ?? ""}`);
  if (isLesson) {
    const { heading, text } = shared[frame.page];
    setText("page-text", `${heading}\n${text}`);
    element("pages").value = pageOf(shown);
  }
  drawPoint();
}

// A point's numbers

function fillTable(id, headings, rows) {
  const table = element(id);
  table.replaceChildren();
  for (const [at, cells] of [headings, ...rows].entries()) {
    const line = table.insertRow();
    for (const cell of cells) line.appendChild(document.createElement(at === 0 ? "th" : "td")).append(...[cell].flat());
  }
}

function swatch(colour) {
  const dot = Object.assign(document.createElement("span"), { className: "swatch" });
  dot.style.background = colour;
  return dot;
}

function scoreRows(pane, point) {
  const scores = shared[pane.scores][point];
  const rows = [];
  for (let at = 0; at < scores.length; at += 2) {
    const cluster = shared[pane.clusters][scores[at]];
    rows.push([cluster ? [swatch(cluster.colour), cluster.name] : `${scores[at]} (hidden)`, scores[at + 1]]);
  }
  return rows;
}

function noteOn(rows) {
  const count = rows.numbers.length;
  return [
    rows.moreColumns > 0 ? `Columns that are not shown: ${rows.moreColumns}.` : "",
    count < rows.points ? `This page has the numbers of ${count} of the ${rows.points.toLocaleString("en")} points.` : "",
  ].join(" ");
}

function drawPoint() {
  const { panes } = frames[shown];
  const pane = chosen && (panes[chosen.pane] ?? panes[0]);
  element("point").hidden = !pane;
  element("ring").setAttribute("r", 0);
  if (!pane) return;
  const rows = shared[pane.rows];
  const point = rows.numbers.indexOf(chosen.row);
  setText("point-row", `Row ${chosen.row}`);
  setText("point-remark", point < 0 ? "is not on this page" : pane.remark);
  setText("point-note", noteOn(rows));
  element("point-scores").hidden = element("point-values").hidden = point < 0;
  if (point < 0) return;
  fillTable("point-scores", pane.isMixture ? ["component", "responsibility"] : ["centroid", "distance"], scoreRows(pane, point));
  fillTable("point-values", ["column", "value"], rows.columns.map((name, at) => [name, rows.values[point][at]]));
  const place = shared[pane.places][point];
  if (!place) return;
  for (const [name, value] of Object.entries({ cx: place[0], cy: place[1], r: 18 })) element("ring").setAttribute(name, value);
}

function choose(point) {
  chosen = point;
  element("row").value = point ? point.row : "";
  drawPoint();
}

// The point nearest to the pointer, or null if none is within reach.
function pointAt(event) {
  const toScreen = element("picture").getScreenCTM();
  const { x, y } = new DOMPoint(event.clientX, event.clientY).matrixTransform(toScreen.inverse());
  let least = (event.pointerType === "touch" ? FINGER_REACH : MOUSE_REACH) / toScreen.a;
  let nearest = null;
  for (const [number, pane] of frames[shown].panes.entries()) {
    for (const [point, place] of shared[pane.places].entries()) {
      const distance = place ? Math.hypot(place[0] - x, place[1] - y) : Infinity;
      if (distance >= least || !(shared[pane.scores][point][0] in shared[pane.clusters])) continue;
      least = distance;
      nearest = { pane: number, row: shared[pane.rows].numbers[point] };
    }
  }
  return nearest;
}

// Playing

function setTimer(value) {
  clearTimeout(timer);
  timer = value;
  element("play").classList.toggle("is-playing", timer !== null);
  element("play").setAttribute("aria-label", timer === null ? "Play" : "Pause");
  element("caption").setAttribute("aria-live", timer === null ? "polite" : "off");
}

function seek(at) {
  setTimer(null);
  show(at);
}

// Plays to the end of the page.
function playFrom(at) {
  seek(at);
  if (shown < lastOfPage(pageOf(shown))) setTimer(setTimeout(() => playFrom(shown + 1), 1000 * frames[shown].seconds));
}

const togglePlaying = () => (timer === null ? playFrom((shown + 1) % frames.length) : setTimer(null));

// These two are a clicker's: pages in a lesson, and half-steps in a run.
function goOn() {
  if (!isLesson) return seek(shown + 1);
  const end = lastOfPage(pageOf(shown));
  return shown < end ? seek(end) : playFrom(end + 1);
}

const goBack = () => seek(isLesson ? firstOfPage(pageOf(shown)) - 1 : shown - 1);

// Input

const ACTIONS = {
  first: () => seek(0),
  back: () => seek(shown - 1),
  play: togglePlaying,
  forward: () => seek(shown + 1),
  last: () => seek(frames.length - 1),
  "point-close": () => choose(null),
};
const KEYS = {
  Home: ACTIONS.first,
  ArrowLeft: ACTIONS.back,
  " ": ACTIONS.play,
  ArrowRight: ACTIONS.forward,
  End: ACTIONS.last,
  PageDown: goOn,
  PageUp: goBack,
  Escape: ACTIONS["point-close"],
  f: () => (document.fullscreenElement ? document.exitFullscreen() : document.fullscreenEnabled && document.documentElement.requestFullscreen()),
};

function onKey(event) {
  const isClickers = event.key.startsWith("Page") || event.key === "Escape";
  const isControls = event.target.matches("#row, select") ? !isClickers : event.key === " " && event.target.matches("button");
  if (!Object.hasOwn(KEYS, event.key) || isControls || event.ctrlKey || event.altKey || event.metaKey) return;
  event.preventDefault();
  KEYS[event.key]();
}

// A finger that hits no point turns the page: back in the left third of the window, and on elsewhere.
function onRelease(event, press) {
  const across = event.clientX - press.clientX;
  const distance = Math.hypot(across, event.clientY - press.clientY);
  const isFinger = event.pointerType !== "mouse";
  if (isFinger && Math.abs(across) > Math.max(LEAST_SWIPE, 0.8 * distance)) return across < 0 ? goOn() : goBack();
  if (distance > MOUSE_REACH) return;
  const point = event.currentTarget === element("picture") ? pointAt(event) : null;
  if (point || chosen || !isFinger) return choose(point);
  return event.clientX < innerWidth / 3 ? goBack() : goOn();
}

function listen() {
  for (const [id, action] of Object.entries(ACTIONS)) {
    element(id).addEventListener("click", (event) => {
      if (event.detail > 0) event.currentTarget.blur(); // after a click, Space is to play and not to click again
      action();
    });
  }
  document.addEventListener("keydown", onKey);
  element("slider").addEventListener("input", (event) => seek(Number(event.target.value)));
  element("pages").addEventListener("change", (event) => playFrom(firstOfPage(Number(event.target.value))));
  element("row").addEventListener("input", ({ target }) => {
    chosen = target.value === "" ? null : { pane: 0, row: Number(target.value) };
    drawPoint();
  });
  // Enter hands the arrow keys back to the run.
  element("row").addEventListener("keyup", (event) => event.key === "Enter" && event.target.blur());
  let press = null;
  for (const picture of [element("picture"), element("side")]) {
    picture.addEventListener("pointerdown", (event) => (press = event.isPrimary && event.button === 0 ? event : null));
    picture.addEventListener("pointerup", (event) => press?.pointerId === event.pointerId && onRelease(event, press));
  }
  element("picture").addEventListener("mousemove", (event) => element("picture").classList.toggle("over-point", pointAt(event) !== null));
  upright.addEventListener("change", () => show(shown));
}

function listPages() {
  for (const { number, heading } of new Set(frames.map((frame) => shared[frame.page]))) {
    element("pages").add(new Option(heading ? `${number}. ${heading}` : `Page ${number}`, number));
  }
  element("pages").hidden = false;
}

if (isLesson) listPages();
element("slider").max = frames.length - 1;
element("notice").remove();
element("controls").hidden = false;
listen();
show(recording.opening);
