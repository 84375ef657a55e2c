// Runs in Python's embedded JavaScript engine, after MathJax's own files, while a deck is built.
var typeset = (() => {
  const { adaptors, handlers, input, output, mathjax } = MathJax._;
  const adaptor = adaptors.liteAdaptor.liteAdaptor();
  handlers.html_ts.RegisterHTMLHandler(adaptor);
  const page = mathjax.mathjax.document("", {
    InputJax: new input.tex_ts.TeX({
      packages: ["base", "ams", "boldsymbol", "cancel", "color", "mathtools", "textmacros"],
      formatError: (_, error) => { throw error; },
    }),
    // Each formula carries its own glyphs, so that it also works in the speaker's window.
    OutputJax: new output.svg_ts.SVG({
      fontCache: "none",
      font: new output.svg.fonts.tex_ts.TeXFont(),
    }),
  });
  return (tex, display) => {
    try {
      return { svg: adaptor.innerHTML(page.convert(tex, { display })) };
    } catch (error) {
      return { error: error.message };
    }
  };
})();
