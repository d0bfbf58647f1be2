// Shows one document at a time, and keeps its two panes at the same share of their text.
const sections = [...document.querySelectorAll("body > section")];
const chooser = document.getElementById("document");
const together = document.getElementById("together");

class Pane {
  constructor(box) {
    this.frame = box.querySelector("iframe");
    this.box = box;
    this.marks = null;
  }
  get page() { return this.frame ? this.frame.contentDocument : document; }
  get scroller() { return this.frame ? this.page.scrollingElement : this.box; }

  // Pairs of a height and the share of the letters that stand above it, both rising.
  measure() {
    const origin = (this.frame ? 0 : this.box.getBoundingClientRect().top) - this.scroller.scrollTop;
    const walker = this.page.createTreeWalker(this.scroller, NodeFilter.SHOW_TEXT);
    const range = this.page.createRange();
    const marks = [[0, 0]];
    let letters = 0;
    for (let node; (node = walker.nextNode()); ) {
      const count = node.data.replace(/[^\p{L}\p{N}]/gu, "").length;
      range.selectNodeContents(node);
      const place = count && range.getBoundingClientRect();
      if (!place || !place.height) continue;
      if (place.top - origin > marks.at(-1)[0]) marks.push([place.top - origin, letters]);
      letters += count;
    }
    marks.push([this.scroller.scrollHeight, letters || 1]);
    return marks.map(([height, above]) => [height, above / (letters || 1)]);
  }
  convert(value, from, to) {
    this.marks ??= this.measure();
    const next = Math.max(this.marks.findIndex((mark) => mark[from] > value), 0) || this.marks.length - 1;
    const [low, high] = [this.marks[next - 1], this.marks[next]];
    return low[to] + ((value - low[from]) / (high[from] - low[from] || 1)) * (high[to] - low[to]);
  }
  lead(other) {
    (this.frame ? this.page : this.box).addEventListener("scroll", () => {
      const top = this.scroller.scrollTop;
      if (!together.checked || top === this.placedAt) return;
      other.scroller.scrollTop = top && other.convert(this.convert(top, 0, 1), 1, 0);
      other.placedAt = other.scroller.scrollTop;
    });
  }
}

function show() {
  sections.forEach((section, index) => (section.hidden = index !== chooser.selectedIndex));
}
chooser.addEventListener("change", show);
show();

addEventListener("load", () => {
  const pairs = sections.map((section) => [...section.querySelectorAll(":scope > div")].map((box) => new Pane(box)));
  for (const [source, result] of pairs) {
    source.lead(result);
    result.lead(source);
  }
  const forget = () => pairs.flat().forEach((pane) => (pane.marks = null));
  addEventListener("resize", forget);
  document.getElementById("raw").addEventListener("change", forget);
});
