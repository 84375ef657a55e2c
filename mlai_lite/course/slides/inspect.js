// Evaluated in the browser: what is wrong with the look of the slide now showing, as sentences.
() => {
  const slide = Reveal.getCurrentSlide().querySelector(".slide");
  const page = slide.getBoundingClientRect();
  const beyond = (pixels) => Math.round(pixels / Reveal.getScale());
  let tall = 0;
  let wide = 0;
  for (const column of slide.querySelectorAll(".column")) {
    const room = column.getBoundingClientRect();
    for (const part of column.querySelectorAll(":not(svg *, script)")) {
      const box = part.getBoundingClientRect();
      tall = Math.max(tall, beyond(box.bottom - Math.min(room.bottom, page.bottom)));
      wide = Math.max(wide, beyond(box.right - room.right));
    }
  }
  for (const text of slide.querySelectorAll("h1, h2, p, li, pre")) {
    wide = Math.max(wide, text.scrollWidth - text.clientWidth);
  }
  // A little of the margin may be used.
  return [
    tall > 12 && `is ${tall} px too tall`,
    wide > 12 && `is ${wide} px too wide`,
    [...slide.querySelectorAll("img")].some((img) => !img.naturalWidth) && "has a broken picture",
  ].filter(Boolean);
}
