// Starts reveal.js and works the sliders, whose frames were all drawn when the deck was built.

for (const figure of document.querySelectorAll("figure.sweep")) {
  const [frames, readouts] = JSON.parse(figure.querySelector("script").textContent);
  const input = figure.querySelector("input");
  input.addEventListener("input", () => {
    figure.querySelector("img").src = frames[input.value];
    figure.querySelector("output").textContent = readouts[input.value];
    input.setAttribute("aria-valuetext", readouts[input.value]);
  });
  // Hand the keys back after a drag, so that a clicker still turns the page.
  input.addEventListener("pointerup", () => setTimeout(() => input.blur()));
}

function nudge(steps) {
  for (const input of Reveal.getCurrentSlide().querySelectorAll(".sweep input")) {
    input.stepUp(steps);
    input.dispatchEvent(new Event("input"));
  }
}

Reveal.initialize({
  width: 1280,
  height: 720,
  margin: 0,
  maxScale: 10,
  center: false,
  controls: false,
  hash: true,
  hashOneBasedIndex: true,
  transition: "none",
  scrollActivationWidth: null,
  pdfSeparateFragments: false,
  pdfMaxPagesPerSlide: 1,
  plugins: [RevealNotes],
});
Reveal.addKeyBinding({ keyCode: 40, key: "↓", description: "Lower the slider" }, () => nudge(-1));
Reveal.addKeyBinding({ keyCode: 38, key: "↑", description: "Raise the slider" }, () => nudge(1));
Reveal.addKeyBinding({ keyCode: 69, key: "E", description: "Export to PDF" }, () => {
  window.open(`${location.pathname}?print-pdf&dialog`);
});
Reveal.on("pdf-ready", () => {
  document.body.classList.add("ready-to-print");
  if (new URLSearchParams(location.search).has("dialog")) document.fonts.ready.then(() => print());
});
