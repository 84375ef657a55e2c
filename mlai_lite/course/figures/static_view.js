// <static-view>: controls that choose among frames drawn ahead. static_view.py writes its HTML.
// The controls stay disabled until every frame is here, and a frame is shown in the same task as
// the move that asks for it. So the picture cannot disagree with them.

customElements.define("static-view", class extends HTMLElement {
  #tags;
  #frames;
  #loading;
  #shown;

  connectedCallback() {
    if (!this.dataset.src) return;
    const near = new IntersectionObserver((entries) => {
      if (entries.some((entry) => entry.isIntersecting)) this.load();
    }, { rootMargin: "600px" });
    near.observe(this);
  }

  get #controls() {
    return [...this.querySelectorAll("[data-readouts]")];
  }

  // Which stop each control is at.
  get place() {
    return this.#controls.map((control) =>
      control.type === "checkbox" ? +control.checked : control.selectedIndex ?? +control.value);
  }

  // Go to other stops, or to the nearest that there are, once the frames are here.
  async show(place) {
    if (!this.#frames) await this.load();
    if (!this.#frames) return;
    let number = 0;
    this.#controls.forEach((control, index) => {
      const readouts = JSON.parse(control.dataset.readouts);
      const stop = Math.max(0, Math.min(place[index], readouts.length - 1));
      number = number * readouts.length + stop;
      if (control.type === "checkbox") control.checked = stop;
      else if (control.options) control.selectedIndex = stop;
      else control.value = stop;
      if (control.type === "range") {
        control.setAttribute("aria-valuetext", readouts[stop]);
        control.nextElementSibling.textContent = readouts[stop];
      }
    });
    const frame = this.querySelector(".view-frame").shadowRoot.lastElementChild;
    const next = this.#tree(this.#frames[number]);
    if (!this.#mend(frame, this.#shown, next)) frame.innerHTML = next.inner;
    this.#shown = next;
  }

  // A frame's tags, nested as their elements are.
  #tree(numbers) {
    const open = [{ start: "", end: "", inner: "", parts: [] }];
    for (const tag of numbers.map((number) => this.#tags[number])) {
      if (tag.startsWith("</")) open.at(-1).end = tag;
      else open.push({ start: tag, end: "", inner: "", parts: [] });
      if (open.length > 1 && /^<\/|^<pre>|\/>\s*$/.test(tag)) {
        const part = open.pop();
        open.at(-1).parts.push(part);
        open.at(-1).inner += part.start + part.inner + part.end;
      }
    }
    return open[0];
  }

  // Replace only the parts that differ, since most of a frame stays still. False if that is all.
  #mend(element, old, next) {
    if (old?.start !== next.start || old.end !== next.end) return false;
    if (old.inner === next.inner) return true;
    const children = [...element.children];
    if (children.length !== old.parts.length || children.length !== next.parts.length) return false;
    next.parts.forEach((part, index) => {
      if (this.#mend(children[index], old.parts[index], part)) return;
      children[index].outerHTML = (part.start + part.inner + part.end).trimEnd();
    });
    return true;
  }

  // Move as the reader would: show the frame, and tell whoever listens for "view-moved".
  async move(place) {
    await this.show(place);
    this.dispatchEvent(new Event("view-moved", { bubbles: true }));
  }

  load() {
    return this.#loading ??= this.#unpack().then(() => this.#wake(), () => {
      this.querySelector(".view-note").textContent =
        "The controls could not be loaded. Reload the page to try again.";
    });
  }

  async #unpack() {
    const packed = await new Promise((resolve, reject) => {
      const script = Object.assign(document.createElement("script"), { src: this.dataset.src });
      script.onload = () => resolve(script.frames);
      script.onerror = reject;
      script.addEventListener("load", () => script.remove());
      document.head.append(script);
    });
    const text = atob(packed);
    const bytes = new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
    const json = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
    [this.#tags, this.#frames] = await new Response(json).json();
  }

  #wake() {
    this.addEventListener("input", () => this.move(this.place));
    for (const button of this.querySelectorAll("button")) {
      button.addEventListener("click", () => {
        button.value = (+button.value + 1) % JSON.parse(button.dataset.readouts).length;
        this.move(this.place);
      });
    }
    this.querySelector("fieldset").disabled = false;
    this.show(this.place);
  }
});
