// The page's text with its computed styles, and where each table's row labels start.
() => {
  const sheet = document.createElement("style");
  sheet.textContent = ":where(a) { text-decoration: none }";
  document.head.prepend(sheet);
  const [BOLD, ITALIC, UNDERLINE, RAISED] = [1, 2, 4, 16];
  const styleOf = (element) => {
    const own = getComputedStyle(element);
    let flags = (own.fontWeight >= 600 ? BOLD : 0) | (own.fontStyle === "normal" ? 0 : ITALIC);
    for (let e = element; e.parentElement; e = e.parentElement) {
      const s = getComputedStyle(e);
      if (s.textDecorationLine.includes("underline")) flags |= UNDERLINE;
      if (!s.display.startsWith("inline")) continue;
      if (parseFloat(s.borderBottomWidth) > 0 && !parseFloat(s.borderTopWidth)) flags |= UNDERLINE;
      const small = parseFloat(s.fontSize) < 0.9 * parseFloat(getComputedStyle(e.parentElement).fontSize);
      const lift = (parseFloat(s.verticalAlign) || 0) - (s.position === "relative" ? parseFloat(s.top) : 0);
      if (s.verticalAlign === "super" || lift > 2.5 || (small && s.verticalAlign.endsWith("top"))) flags |= RAISED;
    }
    return flags;
  };
  const texts = function* (root) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode;
      if (/[^\s\u200b]/.test(node.data) && node.parentElement.checkVisibility({ visibilityProperty: true })) yield node;
    }
  };
  const labelOf = (row) => {
    const first = texts(row).next().value;
    const cell = first?.parentElement.closest("td, th");
    if (!cell || /center|right/.test(getComputedStyle(first.parentElement).textAlign)) return [];
    const range = document.createRange();
    const start = first.data.search(/[^\s\u200b]/);
    range.setStart(first, start);
    range.setEnd(first, start + 1);
    return [[cell.innerText, range.getBoundingClientRect().left]];
  };
  return [
    [...texts(document.body)].map((node) => [node.data, styleOf(node.parentElement)]),
    [...document.querySelectorAll("table")].map((table) => [...table.rows].flatMap(labelOf)),
  ];
}
