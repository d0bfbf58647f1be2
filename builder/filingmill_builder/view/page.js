// Shows one document at a time, with its two sides level. A place is an offset in the filing's
// Markdown, and the address keeps it: #at=5120&markdown.
const sections = [...document.querySelectorAll("body > section")];
const [chooser, outline, together, raw, card] = ["document", "outline", "together", "raw", "reading"]
  .map((id) => document.getElementById(id));
const NEAR_PIXELS = 200; // An anchor this near above a block stands for the block.
const SAVE_EVERY_MS = 120; // Browsers refuse to rewrite the address more often.

class Pane {
  constructor(box, start, end) {
    Object.assign(this, { box, start, end, place: start, frame: box.querySelector("iframe") });
    if (this.frame) this.fillFrame();
  }
  get page() { return this.frame ? this.frame.contentDocument : document; }
  get scroller() { return this.frame ? this.page.scrollingElement ?? this.page.body : this.box; }
  get content() {
    return this.frame ? this.page : this.box.querySelector(raw.checked ? ".raw" : ".drawn") ?? this.box;
  }

  // A srcdoc frame is always in standards mode, and most filings were written for quirks mode.
  fillFrame() {
    this.box.classList.add("framed");
    this.page.write(this.frame.dataset.html);
    this.page.close();
    this.frame.removeAttribute("data-html");
    const room = this.page.createElement("style");
    room.textContent = "html::after { content: ''; display: block; clear: both; height: 100vh }";
    this.page.head.append(room);
  }

  // A hidden stop takes no room in the filing's layout, and stands for the text after it.
  boxOf(stop) {
    if (!stop.hidden || !stop.nextSibling) return stop.getClientRects()[0];
    const range = this.page.createRange();
    range.selectNode(stop.nextSibling);
    return range.getClientRects()[0];
  }
  get shift() { return this.scroller.scrollTop - (this.frame ? 0 : this.box.getBoundingClientRect().top); }

  // Pairs of a place and a height, both rising. They are measured again if the layout has changed.
  get stops() {
    const { scrollHeight, clientWidth, clientHeight } = this.scroller;
    const layout = `${scrollHeight} ${clientWidth} ${this.content.className}`;
    if (layout !== this.layout) {
      const shift = this.shift;
      const found = [...this.content.querySelectorAll("[data-at]")]
        .map((stop) => [Number(stop.dataset.at), this.boxOf(stop)?.top + shift])
        .filter(([place, height]) => place > this.start && place < this.end && height > 0)
        .sort((one, other) => one[0] - other[0])
        .filter(([place], index, all) => place !== all[index - 1]?.[0]);
      const inner = longestRising(found);
      const bottom = Math.max(scrollHeight - clientHeight, (inner.at(-1)?.[1] ?? 0) + 1);
      this.measured = [[this.start, 0], ...inner, [this.end, bottom]];
      this.layout = layout;
    }
    return this.measured;
  }
  placeAt(height) { return between(this.stops, 1, height); }
  show(place) {
    this.scroller.scrollTop = place > this.start ? between(this.stops, 0, place) : 0;
    this.place = place;
    this.top = this.scroller.scrollTop;
  }

  // Takes note of the reader's own scrolling, and says whether there was any.
  hasMoved() {
    if (this.scroller.scrollTop === this.top || !this.box.offsetParent) return false;
    this.top = this.scroller.scrollTop;
    this.place = this.placeAt(this.top);
    return true;
  }
}

class Pair {
  constructor(section) {
    const [start, end] = [section.dataset.start, section.dataset.end].map(Number);
    this.panes = [".source", ".result"].map((name) => new Pane(section.querySelector(name), start, end));
    [this.source, this.result] = this.panes;
    this.pages = section.querySelector(".pages");
    this.headings = [...section.querySelectorAll("nav a")];
    this.pages?.addEventListener("change", () => go(Number(this.pages.value)));
    for (const pane of this.panes) {
      (pane.frame ? pane.page : pane.box).addEventListener("scroll", () => this.follow(pane));
    }
    if (this.source.frame) {
      this.source.page.addEventListener("click", (event) => this.followLink(event));
      this.source.page.addEventListener("load", () => this.settle(), true); // of a picture
    }
    new ResizeObserver(() => this.settle()).observe(this.result.box);
  }
  follow(leader) {
    if (!leader.hasMoved()) return;
    if (together.checked) this.panes.find((pane) => pane !== leader).show(leader.place);
    card.hidden = true;
    this.point();
    saveSoon();
  }

  // Puts each side at its place, as after a change of size or of what it shows.
  settle() {
    if (this !== current) return;
    for (const pane of this.panes) pane.show(pane.place);
    this.point();
  }

  // Points at the heading and the page that the top of the conversion is under.
  point() {
    const place = Math.max(this.result.place, this.result.placeAt(this.result.top + 12));
    const heading = this.headings.findLast((link) => Number(link.hash.slice("#at=".length)) <= place);
    if (heading !== this.heading) {
      this.heading?.removeAttribute("aria-current");
      heading?.setAttribute("aria-current", "location");
      if (heading) reveal(heading);
      this.heading = heading;
    }
    if (this.pages) {
      const page = [...this.pages.options].findLastIndex((option) => Number(option.value) <= place);
      this.pages.selectedIndex = Math.max(page, 0);
    }
  }

  // No click may take the frame anywhere. A link within the filing moves both sides instead.
  followLink(event) {
    event.preventDefault();
    const link = event.target.closest("a[href^='#']");
    if (!link) return;
    const name = link.getAttribute("href").slice(1);
    const names = [name, new URLSearchParams(`name=${name}`).get("name")].map(CSS.escape);
    const target = this.source.page.querySelector(names.map((one) => `[id="${one}"],a[name="${one}"]`).join());
    if (!target) return;
    const height = target.getBoundingClientRect().top + this.source.shift;
    const next = this.source.stops.find((stop) => stop[1] >= height && stop[1] < height + NEAR_PIXELS);
    go(next?.[0] ?? this.source.placeAt(height));
  }
}

// Brings an entry of the outline to its middle, unless it is in view.
function reveal(entry) {
  const [own, list] = [entry, entry.parentElement].map((each) => each.getBoundingClientRect());
  if (own.top < list.top || own.bottom > list.bottom) {
    entry.parentElement.scrollTop += own.top - list.top - list.height / 2;
  }
}

// Reads the other half of rising pairs at `value` in half `from`, between the two nearest.
function between(pairs, from, value) {
  const next = pairs.findIndex((pair) => pair[from] > value);
  if (next < 1) return pairs.at(next)[1 - from];
  const [low, high] = [pairs[next - 1], pairs[next]];
  const share = (value - low[from]) / (high[from] - low[from]);
  return low[1 - from] + share * (high[1 - from] - low[1 - from]);
}

// The most pairs whose heights rise: text that the conversion moved is no guide.
function longestRising(pairs) {
  const ends = [];
  for (const pair of pairs) {
    const length = ends.findLastIndex((end) => end.pair[1] < pair[1]) + 1;
    if (ends[length]?.pair[1] !== pair[1]) ends[length] = { pair, before: ends[length - 1] };
  }
  const rising = [];
  for (let end = ends.at(-1); end; end = end.before) rising.push(end.pair);
  return rising.reverse();
}

const pairs = new Map();
const firstPlace = Number(sections[chooser.selectedIndex].dataset.start);
let current, saving;

function address(place, sourcePlace = place) {
  const rounded = (number) => Number(number.toFixed(3));
  return `#at=${rounded(place)}${raw.checked ? "&markdown" : ""}${outline.checked ? "" : "&wide"}` +
    (together.checked ? "" : `&source=${rounded(sourcePlace)}`);
}
function save() {
  clearTimeout(saving);
  saving = null;
  history.replaceState(null, "", address(current.result.place, current.source.place));
}
function saveSoon() {
  if (saving) return;
  save();
  saving = setTimeout(save, SAVE_EVERY_MS);
}

// Goes to a place, and leaves the present one for Back.
function go(place) {
  save();
  history.pushState(null, "", address(place));
  restore();
}
function restore() {
  clearTimeout(saving);
  saving = null;
  const state = new URLSearchParams(location.hash.slice(1));
  const number = (name, otherwise) => (parseFloat(state.get(name)) >= 0 ? parseFloat(state.get(name)) : otherwise);
  const place = number("at", firstPlace);
  [raw.checked, outline.checked, together.checked] = [state.has("markdown"), !state.has("wide"), !state.has("source")];
  document.body.classList.toggle("show-raw", raw.checked);
  document.body.classList.toggle("no-outline", !outline.checked);
  chooser.selectedIndex = sections.findLastIndex((section) => Number(section.dataset.start) <= place);
  const section = sections[chooser.selectedIndex];
  for (const each of sections) each.hidden = each !== section;
  if (!pairs.has(section)) pairs.set(section, new Pair(section));
  current = pairs.get(section);
  [current.result.place, current.source.place] = [place, number("source", place)];
  card.hidden = true;
  current.settle();
}

function showReading(figure) {
  card.hidden = !figure;
  if (!figure) return;
  const fields = figure.dataset.reading.split("\n");
  card.querySelectorAll("dd").forEach((field, index) => (field.textContent = fields[index]));
  const { left, right, top, bottom } = figure.getBoundingClientRect();
  const fitsBelow = bottom + card.offsetHeight + 12 < innerHeight;
  const end = Math.min((left + right + card.offsetWidth) / 2, innerWidth - 4);
  const above = fitsBelow ? bottom + 6 : top - card.offsetHeight - 6;
  card.style.translate = `${Math.max(end - card.offsetWidth, 4)}px ${Math.max(above, 0)}px`;
}

chooser.addEventListener("change", () => {
  const section = sections[chooser.selectedIndex];
  go(pairs.get(section)?.result.place ?? Number(section.dataset.start));
});
for (const box of [outline, together, raw]) {
  box.addEventListener("change", () => {
    current.panes.forEach((pane) => current.follow(pane));
    save();
    restore();
  });
}
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#at=']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  go(Number(link.hash.slice("#at=".length)));
});
document.addEventListener("pointerover", (event) => showReading(event.target.closest("[data-reading]")));
addEventListener("popstate", restore);
addEventListener("load", () => current.settle());
history.scrollRestoration = "manual";
restore();
