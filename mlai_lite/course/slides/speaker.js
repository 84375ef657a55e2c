// The speaker's window is the same deck, opened with ?speaker. After each change a window sends
// the other its whole state, with a stamp, and the later stamp wins. So the two cannot stay apart.

started.then(() => {
  const speaking = query.has("speaker");
  const panel = document.querySelector(".speaker-panel");
  let other = speaking ? opener : null;
  let stamp = speaking ? -1 : 0; // a new speaker's window follows the room
  let following = false;

  function send() {
    const { indexh, indexf, paused } = Reveal.getState();
    const places = views.map((view) => view.place);
    const state = { position: { indexh, indexf, paused }, places, theme: root.dataset.theme };
    other?.postMessage({ deck: location.pathname, stamp, ...state }, "*"); // a file has no origin
  }

  function follow({ position, places, theme }) {
    following = true;
    Reveal.setState(position);
    following = false;
    views.forEach((view, index) => places[index] && view.show(places[index]));
    if (theme) root.dataset.theme = theme;
  }

  document.addEventListener("deck-changed", () => {
    if (following) return;
    stamp = Math.max(Math.floor(stamp) + 1, Date.now()) + speaking / 2; // never a tie
    queueMicrotask(send); // once reveal.js has finished the move
  });

  addEventListener("message", ({ source, data }) => {
    const ours = speaking ? source === opener : source?.opener === window;
    if (!ours || data?.deck !== location.pathname) return;
    other = source;
    if (data.stamp < stamp) send();
    else if (data.stamp > stamp) {
      stamp = data.stamp;
      follow(data);
      if (speaking) brief();
    }
  });

  Reveal.addKeyBinding({ keyCode: 83, key: "S", description: "Speaker's window" }, () => {
    if (speaking) return;
    if (other && !other.closed) return other.focus();
    const address = new URL(location);
    address.searchParams.set("speaker", "");
    other = open(address, "_blank", "popup,width=1200,height=720");
    if (!other) alert("Let this page open pop-up windows, then press S again.");
  });

  // Show the notes, and the next slide as it will be when fully built.
  let briefed;
  function brief() {
    const section = Reveal.getCurrentSlide();
    const steps = section.querySelectorAll(".slide .fragment:not(.visible)").length;
    panel.querySelector(".where").textContent =
      `Slide ${Reveal.getIndices().h + 1} of ${Reveal.getTotalSlides()}` +
      (steps ? `, with ${steps} more step${steps > 1 ? "s" : ""}` : "");
    if (section === briefed) return;
    briefed = section;
    panel.querySelector(".said").innerHTML = section.querySelector(".notes")?.innerHTML ?? "";
    const next = section.nextElementSibling?.querySelector(".slide").cloneNode(true);
    next?.querySelectorAll("static-view").forEach((view) => view.removeAttribute("data-src"));
    panel.querySelector(".next").replaceChildren(next ?? "The end");
  }

  if (!speaking) return;
  const timer = panel.querySelector("button");
  let began = Date.now();
  const tick = () => {
    timer.textContent = new Date(Date.now() - began).toISOString().slice(12, 19);
    panel.querySelector("time").textContent = new Date().toLocaleTimeString([], { timeStyle: "short" });
    send(); // which also finds the room again after it is reloaded
  };
  timer.addEventListener("click", () => { began = Date.now(); tick(); });
  document.addEventListener("deck-changed", () => queueMicrotask(brief));
  setInterval(tick, 500);
  tick();
  brief();
});
