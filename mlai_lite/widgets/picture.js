// Shows the frames that Python draws, and reports what the pointer does to them.
// A place is [x, y], as fractions of the picture from its top left. Only Python knows the data.

const NUDGE = 0.01;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

function element(tag, className, parent) {
  const node = document.createElement(tag);
  node.className = className;
  parent.append(node);
  return node;
}

const percent = (fraction) => `${100 * fraction}%`;

/** Give `parent` exactly `count` children, keeping those it has, and so the keyboard focus. */
function resize(parent, count, make) {
  while (parent.children.length > count) parent.lastChild.remove();
  while (parent.children.length < count) make(parent.children.length);
  return [...parent.children];
}

async function loaded(url) {
  const image = Object.assign(new Image(), { src: url });
  await new Promise((done) => (image.onload = image.onerror = done));
  return image;
}

/** Return the element for a frame, once it can be painted whole. */
async function prepare(svg, fromFile) {
  // As an image, a file can run no script. Inline SVG is four times as quick to show.
  if (fromFile) return loaded(`data:image/svg+xml,${encodeURIComponent(svg)}`);
  await Promise.all([...svg.matchAll(/href="(data:[^"]+)"/g)].map((match) => loaded(match[1])));
  const template = document.createElement("template");
  template.innerHTML = svg.slice(svg.indexOf("<svg"));
  return template.content.firstChild;
}

/** Return a function that shows the newest frame. The old one stays until the new one is ready. */
function frames(model, stage) {
  const host = element("div", "mlai-frame", stage);
  host.role = "img";
  host.ariaLabel = model.get("description");
  const shadow = host.attachShadow({ mode: "open" }); // Every frame uses the same ids.
  let preparing = false;
  let latest = null;
  return async function update() {
    if (preparing) return;
    preparing = true;
    while (latest !== model.get("svg")) {
      latest = model.get("svg");
      const frame = await prepare(latest, model.get("from_file"));
      frame.style.cssText = "display: block; width: 100%; height: auto";
      shadow.replaceChildren(frame);
    }
    preparing = false;
  };
}

/**
 * Return a function to call at each frame, which speaks to the server for a few screen refreshes.
 * Jupyter's server holds a small message back until its last is acknowledged, and a silent browser
 * takes 40 ms to do that. A slider waits for such a message, so silence would halve its rate.
 */
function keepTalking(model) {
  let refreshes = 0;
  function talk() {
    model.send({ type: "hello" });
    if (--refreshes) requestAnimationFrame(talk);
  }
  return function start() {
    if (!refreshes) requestAnimationFrame(talk);
    refreshes = 3;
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

/** Return a function that lays the regions and their handles over the picture. */
function overlay(model, stage) {
  const send = sender(model);
  const layer = element("div", "mlai-overlay", stage);
  const region = (number) => model.get("regions")[number];

  function placeOf(event) {
    const box = stage.getBoundingClientRect();
    return [(event.clientX - box.left) / box.width, (event.clientY - box.top) / box.height];
  }

  /** Follow the pointer until it is released. A handle keeps its offset, so it does not jump. */
  function drag(event, control, index, from) {
    const node = event.currentTarget;
    const start = placeOf(event);
    node.setPointerCapture(event.pointerId);
    send({ type: "press", control, index, place: from });
    node.onpointermove = (moved) => {
      const place = placeOf(moved).map((value, axis) => from[axis] + value - start[axis]);
      send({ type: "move", control, place });
    };
    node.onlostpointercapture = () => (node.onpointermove = null);
  }

  function makeGroup(number) {
    const group = element("div", "", layer);
    const area = element("div", "mlai-area", group);
    element("div", "mlai-handles", group);
    area.tabIndex = 0;
    area.role = "application";
    area.onpointerdown = (event) => {
      if (event.button !== 0) return;
      group.pressed = event.timeStamp;
      drag(event, region(number).control, null, placeOf(event));
    };
    area.onkeydown = (event) => {
      if (event.key !== "Enter" || event.shiftKey || event.ctrlKey || event.metaKey) return;
      const { control, box } = region(number);
      const place = [box[0] + box[2] / 2, box[1] + box[3] / 2];
      send({ type: "press", control, index: null, place });
      event.preventDefault();
      event.stopPropagation();
    };
  }

  function makeHandle(group, number, index) {
    const handle = element("div", "mlai-handle", group.lastChild);
    handle.tabIndex = 0;
    handle.role = "application";
    handle.ariaLabel = `Point ${index + 1}: the arrow keys move it`;
    handle.onpointerdown = (event) => {
      const { control, handles } = region(number);
      if (event.button === 0) drag(event, control, index, handles[index]);
    };
    handle.ondblclick = (event) => {
      // A double-click on empty space adds a point, and should not also take it away.
      if (event.timeStamp - group.pressed < 500) return;
      send({ type: "remove", control: region(number).control, index });
    };
    handle.onkeydown = (event) => {
      const { control } = region(number);
      if (event.key in ARROWS) {
        const by = ARROWS[event.key].map((sign) => sign * NUDGE * (event.shiftKey ? 5 : 1));
        send({ type: "nudge", control, index, by });
      } else if (event.key === "Delete" || event.key === "Backspace") {
        send({ type: "remove", control, index });
      } else {
        return;
      }
      event.preventDefault();
      event.stopPropagation();
    };
  }

  return function update() {
    resize(layer, model.get("regions").length, makeGroup).forEach((group, number) => {
      const { box, handles, label, takesClicks, onlyY } = region(number);
      const area = group.firstChild;
      const [left, top, width, height] = box.map(percent);
      Object.assign(area.style, { left, top, width, height });
      area.hidden = !takesClicks;
      area.ariaLabel = label;
      const make = (index) => makeHandle(group, number, index);
      resize(group.lastChild, handles.length, make).forEach((handle, index) => {
        handle.hidden = !handles[index];
        const [left, top] = (handles[index] ?? [0, 0]).map(percent);
        Object.assign(handle.style, { left, top, cursor: onlyY ? "ns-resize" : "move" });
      });
    });
  };
}

function render({ model, el }) {
  const root = element("div", "mlai-picture", el);
  root.dataset.lmSuppressShortcuts = "true"; // Or JupyterLab takes the arrow keys to change cell.
  const stage = element("div", "mlai-stage", root);
  stage.style.width = `${model.get("width")}px`;

  const still = `.${model.get("still")}`;
  const hideStill = element("style", "", root);
  // In JupyterLab the still comes back if the kernel goes.
  hideStill.textContent = `${still}:not(.jp-OutputArea-child *),
    .jp-OutputArea-child:has(${still}):not(:has(+ * .jupyter-widgets-disconnected)) {display: none}`;

  const showFrame = frames(model, stage);
  const showRegions = overlay(model, stage);
  model.on("change:svg", showFrame);
  model.on("change:svg", keepTalking(model));
  model.on("change:regions", showRegions);
  showFrame();
  showRegions();

  for (const name of ["printed", "error"]) {
    const text = element("pre", `mlai-${name}`, root);
    text.role = name === "error" ? "alert" : "status";
    const show = () => (text.textContent = model.get(name));
    model.on(`change:${name}`, show);
    show();
  }
}

export default { render };
