const CHART = { width: 440, height: 270, left: 56, right: 16, top: 22, bottom: 40 };

function shape(tag, attributes = {}, ...children) {
  const { namespaceURI } = document.getElementById("blank-svg");
  return fill(document.createElementNS(namespaceURI, tag), attributes, children);
}

// Round ticks that cover `values`, and the place of a value between the pixels `from` and `to`.
function axis(values, { whole = false, range }, from, to) {
  let [low, high] = range ?? [Math.min, Math.max].map((pick) => values.reduce((a, b) => pick(a, b)));
  if (high - low <= 1e-9 * Math.abs(high)) {
    const margin = whole ? 1 : Math.abs(low) / 10 || 1;
    [low, high] = [low - margin, high + margin];
  }
  const rough = Math.max((high - low) / 5, whole ? 1 : 0);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((multiple) => multiple * power >= rough * 0.999);
  const [first, last] = [Math.floor(low / step + 1e-9), Math.ceil(high / step - 1e-9)];
  return {
    ticks: Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(12))),
    place: (value) => from + (to - from) * (value / step - first) / (last - first),
  };
}

// Each series is { name, points: [{ x, y, tip }], guide }. A guide is dashed and has no markers.
function lineChart(series, xAxis, yAxis) {
  const { width, height, left, right, top, bottom } = CHART;
  const all = series.flatMap(({ points }) => points);
  const x = axis(all.map((point) => point.x), xAxis, left, width - right);
  const y = axis(all.map((point) => point.y), yAxis, height - bottom, top);
  const label = (text, atX, atY, anchor) =>
    shape("text", { x: atX, y: atY, "text-anchor": anchor }, String(text));

  const lines = series.map(({ name, points, guide }, index) =>
    shape("g", { class: guide ? "guide" : `series series-${index}` },
      shape("polyline", { points: points.map((point) => `${x.place(point.x)},${y.place(point.y)}`).join(" ") }),
      name && label(name, width - right - 70 * (series.length - 1 - index), 12, "end"),
      !guide && shape("g", {}, points.map((point) =>
        shape("circle", { cx: x.place(point.x), cy: y.place(point.y), r: points.length > 40 ? 1.8 : 3.2 },
          shape("title", {}, point.tip))))));

  return shape("svg", { class: "chart", viewBox: `0 0 ${width} ${height}`, role: "img",
    "aria-label": `${yAxis.name} against ${xAxis.name}` },
  y.ticks.flatMap((tick) => [
    shape("line", { class: "grid", x1: left, x2: width - right, y1: y.place(tick), y2: y.place(tick) }),
    label(tick, left - 8, y.place(tick) + 4, "end")]),
  x.ticks.map((tick) => label(tick, x.place(tick), height - bottom + 17, "middle")),
  label(xAxis.name, (left + width - right) / 2, height - 4, "middle"),
  label(yAxis.name, 0, 12, "start"),
  lines);
}
