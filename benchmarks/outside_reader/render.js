// Reads a JSON list of Markdown texts and writes the list of their HTML.
const reader = require("markdown-it")({ html: true });
if (process.argv[2] === "mmd") {
  reader
    .use(require("markdown-it-sup"))
    .use(require("markdown-it-sub"))
    .use(require("markdown-it-multimd-table"), { rowspan: true, headerless: true, multibody: false });
}
const texts = JSON.parse(require("fs").readFileSync(0, "utf8"));
process.stdout.write(JSON.stringify(texts.map((text) => reader.render(text))));
