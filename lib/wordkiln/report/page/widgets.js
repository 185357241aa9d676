// Users' text enters the page only as text nodes, through these two functions.
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child) node.append(child);
  return node;
}

function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

const FORMATS = {
  text: (value) => value,
  count: (value) => value.toLocaleString("en"),
  number: (value) => value.toLocaleString("en",
    Math.abs(value) < 0.01 ? { maximumSignificantDigits: 4 } : { maximumFractionDigits: 4 }),
  fraction: (value) => `${(100 * value).toFixed(1)}%`,
};

function format(value, kind) {
  return value === null ? "–" : FORMATS[kind](value);
}

function spaced(name) {
  return name.replaceAll("_", " ");
}

function card(title, note, ...content) {
  return element("div", { class: "card" },
    element("h3", {}, title), element("p", { class: "note" }, note), ...content);
}

function figures(metrics) {
  return element("dl", { class: "figures" }, metrics.map(({ name, value, kind }) =>
    element("div", { class: "figure" },
      element("dt", {}, spaced(name)), element("dd", {}, format(value, kind)))));
}

function tableRow(row, columns) {
  return element("tr", {}, columns.map(({ kind }, index) => {
    const cell = element("td", { class: kind }, format(row[index], kind));
    if (kind === "fraction") cell.style.setProperty("--share", `${100 * row[index]}%`);
    return cell;
  }));
}

// Sorting and searching cover every row, but only some are drawn: there may be tens of thousands.
function sortableTable({ name, columns, rows }) {
  const PAGE = 200;
  const collator = new Intl.Collator("en", { numeric: true });
  const body = element("tbody");
  const footer = element("div", { class: "note" });
  const search = element("input", {
    type: "search", placeholder: "Search", "aria-label": `Search ${name}`, input: () => draw(PAGE),
  });
  const headings = columns.map((column, index) =>
    element("th", { class: column.kind, click: () => sortBy(index) },
      element("button", {}, spaced(column.name))));

  function sortBy(index) {
    const ascending = headings[index].getAttribute("aria-sort") !== "ascending";
    for (const heading of headings) heading.removeAttribute("aria-sort");
    headings[index].setAttribute("aria-sort", ascending ? "ascending" : "descending");
    const compare = columns[index].kind === "text" ? collator.compare : (a, b) => a - b;
    rows.sort((a, b) => (ascending ? 1 : -1) * compare(a[index], b[index]));
    draw(PAGE);
  }

  function draw(limit) {
    const wanted = search.value.trim().toLowerCase();
    const found = rows.filter((row) =>
      row.some((cell) => typeof cell === "string" && cell.toLowerCase().includes(wanted)));
    const shown = found.slice(0, limit);
    body.replaceChildren(...shown.map((row) => tableRow(row, columns)));
    footer.replaceChildren(`${format(shown.length, "count")} of ${format(rows.length, "count")}`);
    if (found.length > limit) {
      footer.append(element("button", { class: "more", click: () => draw(2 * limit) }, "Show more"));
    }
  }

  if (rows.length === 0) return element("p", {}, "None.");
  draw(PAGE);
  return element("div", { "data-table": name }, search,
    element("div", { class: "scroll" },
      element("table", {}, element("thead", {}, element("tr", {}, headings)), body)),
    footer);
}
