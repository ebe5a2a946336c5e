// Draws boxes or outlines, dots and tags over the plain pictures, in the photo's own pixels. CSS switches each layer.

// Neighbours get different colours, which show whose each dot is.
const COLOURS = ["#ff70ff", "#ffe600", "#00e6ff", "#ff9c38", "#ffffff", "#92b0ff"];
const colourOf = (obj) => `color: ${COLOURS[obj.index % COLOURS.length]}`;

const picture = (href, x, y, width, height) =>
  svg("image", { href, x, y, width, height, preserveAspectRatio: "none", onerror: reportMissingFile });

const rectangle = ([x1, y1, x2, y2], kind) =>
  svg("rect", { class: kind, x: x1, y: y1, width: x2 - x1, height: y2 - y1 });

// An outline takes the place of its box.
const edge = (box, outline, kind) => (outline ? svg("path", { class: kind, d: outline }) : rectangle(box, kind));

// One path of round line ends is much quicker than a circle for each dot.
function dotMarks(dots, kind) {
  const d = dots.map(([x, y]) => `M${x} ${y}h.01`).join("");
  return svg("g", { class: kind }, svg("path", { d, class: "rim" }), svg("path", { d }));
}

// CSS keeps a tag's size on the screen, whatever the zoom.
function tag(obj, text) {
  const [x, y] = obj.box;
  const width = 7.4 * text.length + 8;
  const [left, top] = [x > 0.93 * obj.photo.width ? -width : 0, y < 0.04 * obj.photo.height ? 0 : -17];
  const corner = `translate(${left ? obj.box[2] : x} ${y})`;
  const plate = svg("rect", { x: left, y: top, width, height: 17 });
  const label = svg("text", { x: left + width / 2, y: top + 13 }, text);
  return svg("g", { transform: corner }, svg("g", { class: "tag" }, plate, label));
}

function cropFigure(obj) {
  const figure = svg("svg", { class: "crop", style: colourOf(obj), "aria-hidden": true });
  detailsOf(obj.photo).then(({ windows, columns, dots, trueDots, outlines, trueOutlines }) => {
    const [x, y, side] = windows[obj.index];
    const [left, top] = [x - (obj.index % columns) * side, y - Math.floor(obj.index / columns) * side];
    const [x1, y1, x2, y2] = obj.box;
    figure.setAttribute("viewBox", `${x} ${y} ${side} ${side}`);
    filled(figure, {}, [
      picture(fileOf(obj.photo, "crops"), left, top, columns * side, Math.ceil(windows.length / columns) * side),
      !settings.outlines && svg("path", { class: "shade", d: `M${x} ${y}h${side}v${side}h${-side}zM${x1} ${y1}V${y2}H${x2}V${y1}z` }),
      edge(obj.box, outlines[obj.index], "box"),
      settings.outlines && obj.truth && edge(obj.truth.box, trueOutlines[obj.photo.truth.indexOf(obj.truth)], "true-box"),
      obj.truth && dotMarks(trueDots[obj.photo.truth.indexOf(obj.truth)], "true-dots"),
      dotMarks(dots[obj.index], "dots"),
    ]);
  });
  return figure;
}

// `kind` is "thumbnail", or "photo" for the large picture with its tags.
function photoFigure(photo, kind) {
  const marks = photo.objects.map((obj) =>
    svg("g", { class: "object", style: colourOf(obj), "data-index": obj.index }, rectangle(obj.box, "box")),
  );
  const labels = svg("g", {}, photo.truth.map(({ box }) => rectangle(box, "true-box")));
  const tags = (kind === "photo" ? photo.objects : []).map((obj) =>
    svg("g", { style: colourOf(obj), "data-index": obj.index }, tag(obj, obj.count === null ? `${obj.index + 1}` : `#${obj.index + 1}: ${obj.count}`)),
  );
  detailsOf(photo).then(({ dots, trueDots, outlines, trueOutlines }) => {
    if (settings.outlines) {
      marks.forEach((mark, index) => mark.replaceChildren(edge(photo.objects[index].box, outlines[index], "box")));
      labels.replaceChildren(...photo.truth.map(({ box }, index) => edge(box, trueOutlines[index], "true-box")));
    }
    marks.forEach((mark, index) => mark.append(dotMarks(dots[index], "dots")));
    labels.append(dotMarks(trueDots.flat(), "true-dots"));
  });
  const attributes = { class: kind, viewBox: `0 0 ${photo.width} ${photo.height}`, "aria-hidden": true };
  return svg("svg", attributes, picture(fileOf(photo, kind), 0, 0, photo.width, photo.height), labels, marks, tags);
}

// The same switches stand in the gallery and in the viewer.
function addLayerSwitches() {
  const marks = settings.outlines ? { boxes: "Outlines", numbers: "Numbers" } : { boxes: "Boxes", dots: "Dots" };
  const layers = { ...marks, ...(settings.labelled && { labels: "Labels" }) };
  function toggle({ target: { name, checked } }) {
    document.body.classList.toggle(`no-${name}`, !checked);
    for (const twin of document.getElementsByName(name)) twin.checked = checked;
  }
  for (const place of document.querySelectorAll(".layers")) {
    for (const [name, text] of Object.entries(layers)) {
      const checked = name !== "numbers"; // they would hide small fruit
      document.body.classList.toggle(`no-${name}`, !checked);
      place.append(html("label", {}, html("input", { type: "checkbox", name, checked, onchange: toggle }), text));
    }
  }
}
