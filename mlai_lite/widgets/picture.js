// Shows the frames that Python draws, and reports what the pointer does to them.
// A place is [x, y], as fractions of the picture from its top left. Only Python knows the data.

const REST = 500; // Milliseconds with no new frame, after which a draft is drawn exactly.
const LATE = 26; // Milliseconds: a little longer than a quick frame takes.
const NUDGE = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function element(tag, className, parent, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), { className }, properties));
}

const percent = (fraction) => `${100 * fraction}%`;
const isNear = (a, b, pixels) => Math.hypot(a.x - b.x, a.y - b.y) < pixels;
const isCommand = (event) =>
  event.ctrlKey || event.metaKey || event.altKey || (event.shiftKey && event.key === "Enter");

/** Keep plain keys for the control in focus. Shift+Enter, Ctrl+S and the like stay JupyterLab's. */
function claimKeys(event) {
  const { target, key } = event;
  if (!target.closest?.(".mlai-view, .mlai-control")) return;
  target.toggleAttribute("data-lm-suppress-shortcuts", !isCommand(event) && key !== "Escape");
  if (key === "Enter" && !isCommand(event) && target.matches(".mlai-save + * input")) {
    target.blur(); // Which sends the file name.
    target.closest(".mlai-tools").querySelector(".mlai-save").click();
    target.focus();
  }
}
// Every picture loads this file, and one listener serves them all.
addEventListener("keydown", (window.mlaiClaimKeys ??= claimKeys), true);

/** Send a message that nobody is waiting for. */
function mention(model, message) {
  try {
    model.send(message);
  } catch {} // The kernel has gone.
}

async function loaded(src) {
  const image = new Image();
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src }));
  return image;
}

/** Return the element for a frame, once it can be painted whole. Throws if it is no picture. */
async function prepare(svg, fromFile) {
  // As an image, a file can run no script. Inline SVG is four times as quick to show.
  if (fromFile) return loaded(`data:image/svg+xml,${encodeURIComponent(svg)}`);
  if (!svg.trimEnd().endsWith("</svg>")) throw new Error("The frame is not whole.");
  await Promise.all([...svg.matchAll(/href="(data:[^"]+)"/g)].map((match) => loaded(match[1])));
  const template = document.createElement("template");
  template.innerHTML = svg;
  return template.content.querySelector("svg");
}

/** Make one node equal to another. What is unchanged stays, and needs no new style or layout. */
function patch(old, next) {
  if (old.isEqualNode(next)) return;
  const parts = [...next.childNodes];
  if (old.childNodes.length === parts.length && old.cloneNode().isEqualNode(next.cloneNode())) {
    [...old.childNodes].forEach((child, i) => patch(child, parts[i]));
  } else old.replaceWith(next);
}

/** Return a function that shows the newest frame. The old one stays until a good one is ready. */
function frames(model, stage, onShown) {
  const host = element("div", "mlai-frame", stage, { role: "img" });
  host.ariaLabel = model.get("description");
  const shadow = host.attachShadow({ mode: "open" }); // Every frame uses the same ids.
  let [asked, shown] = [0, 0];
  return async function update() {
    const turn = ++asked;
    const frame = await prepare(model.get("svg"), model.get("from_file")).catch(() => null);
    if (!frame || turn < shown) return;
    shown = turn;
    frame.style.cssText = "display: block; width: 100%; height: auto";
    patch(shadow.firstChild ?? shadow.appendChild(frame), frame);
    onShown();
  };
}

/**
 * Return a function to call at each frame, which speaks to the server if the next one is late.
 * That releases whatever a server is holding back: see course/connection.py, which ours uses.
 */
function keepTalking(model) {
  let timer;
  return function start() {
    clearTimeout(timer);
    timer = setTimeout(mention, LATE, model, { type: "hello" });
  };
}

/** Return a function that sends an event. Moves wait for an answer, so that they never pile up. */
function sender(model) {
  let unanswered = 0;
  let move = null;
  function flush() {
    if (move) post(move);
    move = null;
  }
  function post(event) {
    unanswered += 1;
    model.send(event);
  }
  model.on("msg:custom", () => {
    unanswered = Math.max(unanswered - 1, 0);
    if (!unanswered) flush();
  });
  return function send(event) {
    if (event.type === "move" && unanswered) {
      move = event;
    } else {
      flush();
      post(event);
    }
  };
}

/** Lay one control's area and handles over the picture. Return a function that moves them. */
function overlay(stage, send) {
  const focusable = { tabIndex: 0, role: "application" };
  const area = element("div", "mlai-area", stage, focusable);
  const sight = element("div", "mlai-sight", area); // Where Enter will press.
  const handles = element("div", "", stage);
  let region;
  let aim = [0.5, 0.5];
  let tap; // The last press, unless it became a drag.

  const tell = (type, details) => send({ type, control: region.control, ...details });
  const stepOf = ({ key, shiftKey }) => ARROWS[key]?.map((way) => way * NUDGE * (shiftKey ? 5 : 1));

  function placeOf(event) {
    const box = stage.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }

  /** Follow the pointer until it is released. A handle keeps its offset, so it does not jump. */
  function drag(event, index, from) {
    if (event.button !== 0 || !event.isPrimary) return;
    const [node, start] = [event.currentTarget, placeOf(event)];
    // Not every browser makes a double-click of two taps, so we count them ourselves.
    const before = tap && isNear(event, tap, 12) && event.timeStamp - tap.timeStamp < 500 && tap;
    tap = Object.assign(event, { index });
    if (before && index === null) return; // A double-click on empty space adds just one point.
    tell("press", { index, place: from });
    node.setPointerCapture(event.pointerId);
    node.onpointermove = (moved) => {
      if (!moved.isPrimary || (tap && isNear(moved, event, 3))) return;
      tap = null;
      tell("move", { place: placeOf(moved).map((value, i) => from[i] + value - start[i]) });
    };
    node.onlostpointercapture = () => {
      node.onpointermove = null;
      if (!tap || !before || before.index !== index) return;
      tap = null;
      tell("remove", { index });
    };
  }

  area.onpointerdown = (event) => drag(event, null, placeOf(event));
  area.onkeydown = (event) => {
    const step = stepOf(event);
    if (isCommand(event) || !(step || event.key === "Enter")) return;
    event.preventDefault();
    if (step) {
      aim = aim.map((value, axis) => Math.min(Math.max(value + step[axis], 0), 1));
      [sight.style.left, sight.style.top] = aim.map(percent);
    } else {
      const { box } = region;
      tell("press", { index: null, place: aim.map((part, i) => box[i] + part * box[i + 2]) });
    }
  };

  function addHandle(index) {
    const handle = element("div", "mlai-handle", handles, focusable);
    handle.ariaLabel = `Point ${index + 1}: the arrow keys move it`;
    handle.onpointerdown = (event) => drag(event, index, region.handles[index]);
    handle.onkeydown = (event) => {
      const by = stepOf(event);
      if (isCommand(event) || !(by || ["Delete", "Backspace"].includes(event.key))) return;
      event.preventDefault();
      tell(by ? "nudge" : "remove", { index, by });
    };
  }

  return function update(latest) {
    region = latest;
    const [left, top, width, height] = region.box.map(percent);
    Object.assign(area.style, { left, top, width, height });
    area.classList.toggle("mlai-closed", !region.takesClicks);
    area.ariaLabel = region.label;
    const hadFocus = handles.contains(document.activeElement);
    while (handles.children.length > region.handles.length) handles.lastChild.remove();
    while (handles.children.length < region.handles.length) addHandle(handles.children.length);
    region.handles.forEach((place, index) => {
      const [left, top] = (place ?? [0, 0]).map(percent);
      Object.assign(handles.children[index].style, { left, top, cursor: region.cursor });
      handles.children[index].hidden = !place;
    });
    if (hadFocus && !handles.querySelector(":focus:not([hidden])")) {
      ([...handles.children].findLast((handle) => !handle.hidden) ?? area).focus();
    }
  };
}

function render({ model, el }) {
  const root = element("div", "mlai-picture", el);
  const stage = element("div", "mlai-stage", root);
  stage.style.width = `${model.get("width")}px`;
  function follow(name, show) {
    model.on(`change:${name}`, show);
    show();
  }

  // The still goes only once there is a frame. In JupyterLab it comes back if the kernel goes.
  const still = `.${model.get("still")}`;
  const style = element("style", "", root);
  const hideStill = () =>
    (style.textContent ||= `${still}:not(.jp-OutputArea-child *),
    .jp-OutputArea-child:has(${still}):not(:has(+ * .jupyter-widgets-disconnected)) {display: none}`);
  follow("svg", frames(model, stage, hideStill));
  model.on("change:svg", keepTalking(model));
  let timer; // It follows the count, since a new draft can look just like the last.
  follow("number", () => {
    clearTimeout(timer);
    timer = setTimeout(mention, REST, model, { type: "rest", number: model.get("number") });
  });

  const send = sender(model);
  const overlays = [];
  follow("regions", () =>
    model.get("regions").forEach((region, i) => (overlays[i] ??= overlay(stage, send))(region)),
  );

  for (const [name, role] of [["printed", "status"], ["error", "alert"]]) {
    const text = element("pre", `mlai-${name}`, root, { role });
    follow(name, () => (text.textContent = model.get(name)));
  }
}

export default { render };
