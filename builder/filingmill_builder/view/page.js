// Shows one document at a time, and keeps its two panes at the same words.
const sections = [...document.querySelectorAll("body > section")];
const chooser = document.getElementById("document");
const together = document.getElementById("together");
const PHRASE = 3;
const MOST_ANCHORS = 4000;

class Pane {
  constructor(box) {
    this.box = box;
    this.frame = box.querySelector("iframe");
    if (this.frame) this.redraw();
  }
  get page() { return this.frame ? this.frame.contentDocument : document; }
  get scroller() { return this.frame ? this.page.scrollingElement : this.box; }

  // A srcdoc frame is always in standards mode, and most filings were written for quirks mode.
  redraw() {
    const frame = this.frame.cloneNode();
    frame.removeAttribute("srcdoc");
    this.frame.replaceWith(frame);
    frame.contentDocument.write(this.frame.srcdoc);
    frame.contentDocument.close();
    this.frame = frame;
  }

  // Where each run of words that occurs only once starts: a text node, and an offset in it.
  phrases() {
    const walker = this.page.createTreeWalker(this.scroller, NodeFilter.SHOW_TEXT);
    const hidden = this.box.querySelector(document.getElementById("raw").checked ? ".drawn" : ".raw");
    const found = new Map();
    const recent = [];
    for (let node; (node = walker.nextNode()); ) {
      if (hidden?.contains(node)) continue;
      for (const word of node.data.matchAll(/<[^<>]*>|[\p{L}\p{N}]+/gu)) {
        if (word[0][0] === "<") continue;
        recent.push([word[0], node, word.index]);
        if (recent.length < PHRASE) continue;
        const phrase = recent.map(([text]) => text).join(" ").toLowerCase();
        const [, ...start] = recent.shift();
        found.set(phrase, found.has(phrase) ? null : start);
      }
    }
    return found;
  }
  heightOf([node, offset]) {
    const range = this.page.createRange();
    range.setStart(node, offset);
    range.setEnd(node, offset + 1);
    const place = range.getBoundingClientRect();
    const origin = this.frame ? 0 : this.box.getBoundingClientRect().top;
    return place.height ? place.top - origin + this.scroller.scrollTop : NaN;
  }
}

class Pair {
  constructor(section) {
    this.panes = [...section.querySelectorAll(":scope > div")].map((box) => new Pane(box));
    this.anchors = null;
    this.lead(0, 1);
    this.lead(1, 0);
  }

  // Pairs of heights, one in each pane, at which the same words stand. Both rise.
  measure() {
    const [source, result] = this.panes;
    const theirs = result.phrases();
    const shared = [...source.phrases()].filter(([phrase, start]) => start && theirs.get(phrase));
    const step = Math.ceil(shared.length / MOST_ANCHORS);
    const pairs = shared
      .filter((_, index) => index % step === 0)
      .map(([phrase, start]) => [source.heightOf(start), result.heightOf(theirs.get(phrase))])
      .filter(([left, right]) => left > 0 && right > 0)
      .sort((one, other) => one[0] - other[0] || other[1] - one[1]);
    return [[0, 0], ...longestRising(pairs), this.panes.map((pane) => pane.scroller.scrollHeight)];
  }
  lead(from, to) {
    const [leader, follower] = [this.panes[from], this.panes[to]];
    (leader.frame ? leader.page : leader.box).addEventListener("scroll", () => {
      const top = leader.scroller.scrollTop;
      if (!together.checked || top === leader.placedAt) return;
      this.anchors ??= this.measure();
      const next = this.anchors.findIndex((anchor) => anchor[from] > top);
      if (next < 1) return;
      const [low, high] = this.anchors.slice(next - 1);
      const share = (top - low[from]) / (high[from] - low[from]);
      follower.scroller.scrollTop = low[to] + share * (high[to] - low[to]);
      follower.placedAt = follower.scroller.scrollTop;
      leader.placedAt = null;
    });
  }
}

// The most pairs whose second heights rise: text that the conversion moved is no guide.
function longestRising(pairs) {
  const ends = [];
  for (const pair of pairs) {
    const length = ends.findLastIndex((end) => end.pair[1] < pair[1]) + 1;
    ends[length] = { pair, before: ends[length - 1] };
  }
  const rising = [];
  for (let end = ends.at(-1); end; end = end.before) rising.push(end.pair);
  return rising.reverse();
}

const pairs = new Map();
function show() {
  sections.forEach((section, index) => (section.hidden = index !== chooser.selectedIndex));
  const section = sections[chooser.selectedIndex];
  if (!pairs.has(section)) pairs.set(section, new Pair(section));
}
const forget = () => pairs.forEach((pair) => (pair.anchors = null));
chooser.addEventListener("change", show);
addEventListener("resize", forget);
document.getElementById("raw").addEventListener("change", forget);
show();
