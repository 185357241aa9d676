// The words as points on a canvas that pans and zooms. `points` are { word, x, y, near }, most
// frequent first; `near` holds [index, cosine] pairs.
class WordMap {
  constructor(points) {
    this.points = points;
    this.selected = null;
    this.canvas = element("canvas", {
      role: "img",
      "aria-label": "Map of the words",
      pointerdown: (event) => this.press(event),
      pointermove: (event) => this.drag(event),
      click: (event) => this.pick(event),
      dblclick: () => this.show(points),
    });
    this.canvas.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
    this.panel = element("div", { id: "neighbors" });
    const search = element("input", {
      type: "search", placeholder: "Find a word", "aria-label": "Find a word",
      input: () => this.search(search.value.trim()),
    });
    this.node = element("div", { class: "map" }, this.canvas, element("aside", {}, search, this.panel));
    this.frame(points);
    new ResizeObserver(() => this.draw()).observe(this.canvas);
  }

  // The view is a centre, and the width and height of the map that must be visible around it.
  frame(points) {
    const [xs, ys] = [points.map(({ x }) => x), points.map(({ y }) => y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    this.view = {
      x: (left + right) / 2, y: (top + bottom) / 2,
      width: 1.2 * (right - left) + 0.5, height: 1.05 * (bottom - top) + 0.5,
    };
  }

  show(points) {
    this.frame(points);
    this.draw();
  }

  get scale() {
    return Math.min(this.size.width / this.view.width, this.size.height / this.view.height);
  }

  pixel({ x, y }) {
    return [(x - this.view.x) * this.scale + this.size.width / 2,
      (y - this.view.y) * this.scale + this.size.height / 2];
  }

  press(event) {
    this.dragged = 0;
    this.canvas.setPointerCapture(event.pointerId);
  }

  drag(event) {
    if (event.buttons === 0) return;
    this.dragged += Math.hypot(event.movementX, event.movementY);
    this.view.x -= event.movementX / this.scale;
    this.view.y -= event.movementY / this.scale;
    this.draw();
  }

  zoom(event) {
    event.preventDefault();
    const factor = Math.exp(event.deltaY / 500);
    this.view.x += (event.offsetX - this.size.width / 2) / this.scale * (1 - factor);
    this.view.y += (event.offsetY - this.size.height / 2) / this.scale * (1 - factor);
    this.view.width *= factor;
    this.view.height *= factor;
    this.draw();
  }

  pick({ offsetX, offsetY }) {
    if (this.dragged > 4) return;
    const distance = (point) => {
      const [x, y] = this.pixel(point);
      return Math.hypot(x - offsetX, y - offsetY);
    };
    const named = this.labels.find((box) => overlap(box, { x: offsetX, y: offsetY, width: 0, height: 0 }));
    this.select(named?.point ?? this.points.reduce((a, b) => (distance(b) < distance(a) ? b : a)));
    this.draw();
  }

  search(text) {
    const wanted = text.toLowerCase();
    const matches = this.points.filter(({ word }) => word.toLowerCase().includes(wanted));
    const exact = matches.find(({ word }) => word === text) ??
      matches.find(({ word }) => word.toLowerCase() === wanted);
    if (exact) return this.visit(exact);
    this.selected = null;
    this.panel.replaceChildren(...(text ? matches.slice(0, 20).map((point) => this.link(point)) : []));
    if (matches.length === 0) this.panel.append(element("p", { class: "note" }, "No such word on the map."));
    this.show(this.points);
  }

  link(point, note) {
    return element("button", { click: () => this.visit(point) },
      element("span", {}, point.word), element("small", {}, note));
  }

  neighbors(point) {
    return point.near.map(([index]) => this.points[index]);
  }

  select(point) {
    this.selected = point;
    this.panel.replaceChildren(element("h3", {}, point.word),
      ...point.near.map(([index, cosine]) => this.link(this.points[index], cosine.toFixed(3))));
  }

  visit(point) {
    this.select(point);
    this.show([point, ...this.neighbors(point)]);
  }

  draw() {
    const { canvas, selected } = this;
    this.size = { width: canvas.clientWidth, height: canvas.clientHeight };
    canvas.width = this.size.width * devicePixelRatio;
    canvas.height = this.size.height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    const style = getComputedStyle(canvas);
    const [ink, plain, marked, paper] =
      ["--ink", "--first", "--second", "--card"].map((name) => style.getPropertyValue(name));
    const chosen = selected ? [selected, ...this.neighbors(selected)] : [];
    this.drawDots(pen, this.points, plain, 2, 0.45);
    this.drawDots(pen, chosen, marked, 4, 1);
    this.labels = [];
    Object.assign(pen, { strokeStyle: paper, lineWidth: 3, lineJoin: "round", textBaseline: "top" });
    this.drawLabels(pen, chosen, marked, "bold 13px system-ui, sans-serif", 0);
    this.drawLabels(pen, this.points.filter((point) => !chosen.includes(point)), ink, "12px system-ui, sans-serif", 8);
  }

  drawDots(pen, points, colour, radius, opacity) {
    Object.assign(pen, { fillStyle: colour, globalAlpha: opacity });
    for (const point of points) {
      pen.beginPath();
      pen.arc(...this.pixel(point), radius, 0, 2 * Math.PI);
      pen.fill();
    }
    pen.globalAlpha = 1;
  }

  // A word is named if there is room left for it, so zooming in brings out the rarer ones.
  drawLabels(pen, points, colour, font, margin) {
    Object.assign(pen, { fillStyle: colour, font });
    for (const point of points) {
      const [x, y] = this.pixel(point);
      const box = { point, x: x + 5, y: y - 6, width: 0, height: 13 };
      const crowded = () => this.labels.some((other) => overlap(box, other, margin));
      if (!overlap(box, { x: 0, y: 0, ...this.size }) || crowded()) continue;
      const text = point.word.slice(0, 40);
      box.width = pen.measureText(text).width;
      if (crowded()) continue;
      this.labels.push(box);
      pen.strokeText(text, box.x, box.y);
      pen.fillText(text, box.x, box.y);
    }
  }
}

function overlap(a, b, margin = 0) {
  return a.x < b.x + b.width + margin && b.x < a.x + a.width + margin &&
    a.y < b.y + b.height + margin && b.y < a.y + a.height + margin;
}
