const UNIT = [0, 1];

const TABLE_TITLES = {
  sections: ["Sections", "Accuracy is over the questions whose words the model knows."],
  labels: ["Labels", "Click a heading to sort by it. Support is the number of records that have the label."],
  confusions: ["Most confused pairs", "Records whose likeliest label is wrong, by their true label."],
  mistakes: ["Most confident mistakes", "A record here often has a wrong or a missing label."],
  suspects: ["Labels most likely to be wrong",
    "The model was trained on this file, so these are judged by other models, which did not see them."],
  "largest errors": ["Largest errors", "A record here often has a wrong score."],
  "telling words": ["Telling words", "The common words that get the highest and the lowest score on their own."],
  "training labels": ["Labels", "Give the report a labelled file to see how well each is predicted."],
};

function baseName(path) {
  return path.split("/").pop();
}

function tableCard(table) {
  const [title, note] = TABLE_TITLES[table.name] ?? [table.name, ""];
  return card(title, note, sortableTable(table));
}

function calibrationCard({ rows }) {
  const points = rows.map(([x, y, records]) => ({
    x, y, tip: `${records} records at ${format(x, "fraction")}: ${format(y, "fraction")} right`,
  }));
  const diagonal = { guide: true, points: UNIT.map((end) => ({ x: end, y: end })) };
  return card("Calibration", "True probabilities lie on the dashed line.",
    lineChart([{ points }, diagonal], { name: "probability of the likeliest label", range: UNIT },
      { name: "share right", range: UNIT }));
}

function thresholdCards({ rows }) {
  const tip = ([threshold, precision, recall]) =>
    `threshold ${threshold}: precision ${format(precision, "fraction")}, recall ${format(recall, "fraction")}`;
  const curve = (x, y) => rows.map((row) => ({ x: row[x], y: row[y], tip: tip(row) }));
  return [
    card("Precision against recall", "Each point is a threshold; hover to read it.",
      lineChart([{ points: curve(2, 1) }], { name: "recall" }, { name: "precision" })),
    card("By threshold", "Labels with a lower probability are withheld.",
      lineChart([{ name: "precision", points: curve(0, 1) }, { name: "recall", points: curve(0, 2) }],
        { name: "threshold", range: UNIT }, { name: "share", range: UNIT })),
  ];
}

function estimateCard({ rows }) {
  const points = rows.map(([x, y, records]) => ({
    x, y, tip: `${records} records estimated at ${format(x, "number")}: ${format(y, "number")} in truth`,
  }));
  const diagonal = { guide: true, points: [points[0], points.at(-1)].map(({ x }) => ({ x, y: x })) };
  return card("Estimates against scores", "Each point is an equal part of the records. Unbiased estimates lie on the dashed line.",
    lineChart([{ points }, diagonal], { name: "mean estimate" }, { name: "mean score" }));
}

const PLOTS = { calibration: calibrationCard, estimates: estimateCard, thresholds: thresholdCards };

function evaluationSection({ file, task, metrics, tables }) {
  const plots = tables.filter(({ name, rows }) => name in PLOTS && rows.length > 0)
    .flatMap((table) => PLOTS[table.name](table));
  return element("section", {}, element("h2", { title: file }, `${baseName(file)}: ${task}`), figures(metrics),
    plots.length > 0 && element("div", { class: "cards" }, plots),
    tables.filter(({ name }) => !(name in PLOTS)).map(tableCard));
}

// The loss, and for each validation file the first of its scores, which sums the others up.
function trainingSection(history) {
  const curves = new Map();
  const add = (file, name, epoch, value) => {
    if (value === null) return;
    if (!curves.has(file)) curves.set(file, { name, points: [] });
    const curve = curves.get(file);
    const tip = `epoch ${epoch}: ${format(value, "number")}`;
    if (curve.name === name) curve.points.push({ x: epoch, y: value, tip });
  };
  for (const { epoch, loss, validation } of history) {
    add(null, "loss", epoch, loss);
    for (const { file, metric, value } of validation) add(file, spaced(metric), epoch, value);
  }
  const cards = [...curves].map(([file, { name, points }]) =>
    card(file === null ? "Training loss" : `Validation: ${baseName(file)}`, "",
      lineChart([{ points }], { name: "epoch", whole: true }, { name })));
  return cards.length > 0 &&
    element("section", {}, element("h2", {}, "Training"), element("div", { class: "cards" }, cards));
}

function mapSection(points) {
  return element("section", {}, element("h2", {}, "Map"),
    card(`The ${format(points.length, "count")} most frequent words`,
      "Scroll to zoom, drag to move, click a word for its neighbours, double-click to see all. " +
      "Only nearness has a meaning; the axes have none.", new WordMap(points).node));
}

function headSection({ title, summary, config }) {
  const entries = Object.entries(summary).map(([name, value]) =>
    ({ name, value, kind: typeof value === "string" ? "text" : "number" }));
  const isMain = ({ name, value }) =>
    ["model", "loss", "dim", "words", "labels", "tokens"].includes(name) || (name === "progress" && value < 1);
  const details = entries.filter((entry) => !isMain(entry)).map(({ name, value }) => `# ${name}: ${value}\n`);
  return element("section", {}, element("h1", {}, title), figures(entries.filter(isMain)),
    element("details", { class: "card" }, element("summary", {}, "Options and details"),
      element("pre", {}, details, config)));
}

const report = JSON.parse(document.getElementById("data").textContent);
document.title = `${report.title} · wordkiln report`;
fill(document.querySelector("main"), {}, [
  headSection(report),
  trainingSection(report.history),
  report.map && mapSection(report.map),
  report.labels && tableCard(report.labels),
  report.evaluations.map(evaluationSection),
]);
