// Runs in Python's embedded JavaScript engine, after MathJax's own files, while a page is built.
var { startPage, typeset, glyphs } = (() => {
  const { adaptors, core, handlers, input, output, mathjax } = MathJax._;
  const adaptor = adaptors.liteAdaptor.liteAdaptor();
  handlers.html_ts.RegisterHTMLHandler(adaptor);
  const font = new output.svg.fonts.tex_ts.TeXFont();
  const mathml = new core.MmlTree.SerializedMmlVisitor.SerializedMmlVisitor();
  const pages = [];

  const startPage = () => pages.push(mathjax.mathjax.document("", {
    InputJax: new input.tex_ts.TeX({
      packages: [
        "base", "ams", "amscd", "boldsymbol", "braket", "cancel", "cases", "color", "configmacros",
        "gensymb", "mathtools", "newcommand", "textmacros", "upgreek",
      ],
      macros: {
        bm: "\\boldsymbol", ensuremath: ["#1", 1], providecommand: "\\newcommand",
        usepackage: ["", 2, ""],
      },
      formatError: (_, error) => { throw error; },
    }),
    // With each glyph's outline given only once, a page's maths takes a quarter of the space.
    OutputJax: new output.svg_ts.SVG({ fontCache: "global", font }),
  })) - 1;

  const typeset = (number, tex, display, spares) => {
    const lacking = spares.filter(([style, code]) => font.getChar(style, code) === undefined);
    for (const [style, code, shape] of lacking) font.defineChars(style, { [code]: shape });
    const page = pages[number];
    try {
      page.inputJax[0].reset();
      const item = new page.options.MathItem(tex, page.inputJax[0], display);
      item.setMetrics(16, 8, 640, 1e6, 1);
      item.convert(page);
      return { svg: adaptor.innerHTML(item.typesetRoot), mathml: mathml.visitTree(item.root) };
    } catch (error) {
      return { error: error.message };
    }
  };

  const glyphs = (number) => adaptor.outerHTML(pages[number].outputJax.fontCache.getCache());
  return { startPage, typeset, glyphs };
})();
