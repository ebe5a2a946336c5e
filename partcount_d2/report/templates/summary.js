// The top of the page: totals, failed photos, accuracy against labels, and a row for each group.

const GROUPS_PER_PAGE = 12;
const MAX_BINS = 40;
const MAX_POINTS = 2000;

const onlyClass = severalClasses ? { name: "object", part: null } : settings.categories[0];
const partName = onlyClass.part ?? "part";
const span = (low, high) => `${number(low, 1)}–${number(high, 1)}`;
const measured = (obj) => obj.actual ?? obj.count;
// What has a count: an object, or a photo where objects are only outlined.
const [units, unitName] = settings.outlines ? [counted, "photo"] : [objects, "object"];
// The counts that the means are taken over.
const measures = settings.outlines
  ? counted.map(({ group, objects }) => ({ group, category: 0, value: objects.filter(isSure).length }))
  : objects.filter(inMeans).map((obj) => ({ group: obj.photo.group, category: obj.category, value: measured(obj) }));

function showSummary() {
  showTotals();
  showFailures();
  if (settings.labelled) showScatter();
  showGroups();
}

function showTotals() {
  const tile = (name, value, remark) =>
    html("div", {}, html("span", {}, name), html("strong", {}, value), html("small", {}, remark));
  const groups = new Set(counted.map((photo) => photo.group)).size;
  const tiles = [tile("Photos", number(counted.length), groups > 1 ? `in ${number(groups)} groups` : "counted")];
  settings.categories.forEach(({ name, part }, category) => {
    const found = objects.filter((obj) => obj.category === category);
    const cut = found.filter((obj) => obj.atEdge).length;
    const { mean = null, low = null, high, calibrated } = means.overall.find((row) => row.category === name) ?? {};
    const parts = `${capitalised(part ?? "part")} count`;
    const visible = number(sum(found, (obj) => obj.count));
    const meanTile = (title) => tile(title, number(mean, 1), low === null ? "mean" : `mean, interval ${span(low, high)}`);
    tiles.push(tile(`${capitalised(name)} count`, number(found.length), `${number(cut)} cut by the frame`));
    if (settings.outlines) {
      tiles.push(meanTile(`${capitalised(name)} count per photo`));
      return;
    }
    tiles.push(
      calibrated
        ? tile(parts, number(sum(found, measured)), `actual, estimated from ${visible} visible`)
        : tile(parts, visible, "visible"),
      meanTile(`${parts} per ${name}`),
    );
  });
  $("#totals").append(...tiles);
}

function showFailures() {
  const failed = photos.filter((photo) => photo.error);
  $("#failures").hidden = !failed.length;
  $("#failures summary").append(`${several(failed.length, "photo")} could not be counted`);
  for (const photo of failed) $("#failures ul").append(html("li", {}, photo.error));
}

// The smallest of 1, 2, 5, 10, 20... that is at least `size`.
function roundStep(size) {
  const power = 10 ** Math.floor(Math.log10(Math.max(size, 1)));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= size);
}

function ticksUpTo(end) {
  const step = roundStep(end / 8);
  return Array.from({ length: Math.floor(end / step) + 1 }, (_, index) => index * step);
}

function showScatter() {
  const labelled = settings.outlines ? (photo) => (photo.exhaustive ? photo.truth.length : null) : trueCount;
  const nameOf = (unit) => (unit.photo ? `${unit.photo.name} #${unit.index + 1}` : unit.name);
  const pairs = units.filter((obj) => labelled(obj) !== null);
  const drawn = pairs.filter((_, index) => index % Math.ceil(pairs.length / MAX_POINTS) === 0);
  const end = 1.05 * largest(pairs, (obj) => Math.max(obj.count, labelled(obj))) || 1;
  const [x, y] = [(value) => 48 + (300 * value) / end, (value) => 308 - (300 * value) / end];
  const grid = ticksUpTo(end).flatMap((tick) => [
    svg("path", { class: "grid", d: `M${x(tick)} ${y(0)}V${y(end)}M${x(0)} ${y(tick)}H${x(end)}` }),
    svg("text", { x: x(tick), y: 324 }, number(tick)),
    svg("text", { x: 42, y: y(tick) + 4, class: "right" }, number(tick)),
  ]);
  const points = drawn.map((obj, position) =>
    svg(
      "circle",
      { cx: x(labelled(obj)), cy: y(obj.count), r: 4, onclick: () => openViewer(drawn, position) },
      svg("title", {}, `${nameOf(obj)}: counted ${obj.count}, labelled ${labelled(obj)}`),
    ),
  );
  $("#scatter").append(
    svg(
      "svg",
      { viewBox: "0 0 360 346", class: "chart", role: "img", "aria-label": "Counts against the labels" },
      grid,
      svg("path", { class: "diagonal", d: `M${x(0)} ${y(0)}L${x(end)} ${y(end)}` }),
      svg("text", { x: 198, y: 342 }, "labelled"),
      svg("text", { transform: "translate(12 158) rotate(-90)" }, "counted"),
      points,
    ),
  );
}

// One scale for all the rows, so that the groups can be compared by eye. Bins hold whole counts.
function countScale() {
  const most = Math.max(largest(measures, ({ value }) => value), 5);
  const width = roundStep((most + 1) / MAX_BINS);
  const binOf = (value) => Math.floor(Math.max(0, Math.round(value)) / width);
  const bins = binOf(most) + 1;
  // A mean of very few photos can have an interval wider than all the counts.
  const at = (value) => `${Math.min((100 * (value + 0.5)) / (bins * width), 100)}%`;
  return { width, bins, binOf, at, ticks: ticksUpTo(bins * width - 1) };
}

function groupChart(row, { width, bins, binOf, at, ticks }) {
  const heights = new Array(bins).fill(0);
  for (const value of row.values) heights[binOf(value)] += 1;
  const tallest = Math.max(...heights);
  const bars = heights.map((height, bin) => {
    const size = Math.max((38 * height) / tallest, 3);
    const range = width === 1 ? `${bin}` : `${bin * width}–${(bin + 1) * width - 1}`;
    const shape = { class: "bin", x: at(bin * width - 0.5), y: 44 - size, width: `${100 / bins}%`, height: size };
    return height > 0 && svg("rect", shape, svg("title", {}, `${range}: ${several(height, unitName)}`));
  });
  return svg(
    "svg",
    { class: "chart", height: 62, role: "img", "aria-label": `Counts in ${groupName(row.group)}` },
    ticks.map((tick) => svg("line", { class: "grid", x1: at(tick), x2: at(tick), y2: "100%" })),
    bars,
    row.low !== null && svg("line", { class: "interval", x1: at(row.low), x2: at(row.high), y1: 52, y2: 52 }),
    row.mean !== null && svg("circle", { class: "mean", cx: at(row.mean), cy: 52, r: 4.5 }),
  );
}

function showGroups() {
  const kind = severalClasses ? "" : means.groups[0]?.calibrated ? "actual " : "visible ";
  const [what, per] = settings.outlines ? [onlyClass.name, "photo"] : [partName, onlyClass.name];
  $("#groups h2").append(capitalised(`${kind}${what} count per ${per}`));
  const rowKey = (category, group) => JSON.stringify([category, group]);
  const rows = new Map(means.groups.map((row) => [rowKey(row.category, row.group), Object.assign(row, { values: [] })]));
  for (const { category, group, value } of measures) rows.get(rowKey(settings.categories[category].name, group)).values.push(value);
  if (settings.outlines) rows.forEach((row) => (row.objects = sum(row.values, (value) => value)));
  const scale = countScale();
  const className = (row) => (row.calibrated ? `${row.category} (actual)` : row.category);
  const columns = [
    { title: "Group", key: (row) => row.group, cell: groupButton, text: true },
    severalClasses && { title: "Class", key: className, cell: className, text: true },
    { title: "Photos", key: (row) => row.photos, cell: (row) => number(row.photos) },
    { title: "Objects", key: (row) => row.objects, cell: (row) => number(row.objects) },
    { title: "Mean", key: (row) => row.mean ?? -1, cell: meanWithInterval },
  ].filter(Boolean);
  const axis = scale.ticks.map((tick) => svg("text", { x: scale.at(tick), y: 12 }, number(tick)));

  function sortBy(chosen, direction) {
    const compare = chosen.text ? compareNames : (first, second) => first - second;
    const sorted = [...means.groups].sort((first, second) => direction * compare(chosen.key(first), chosen.key(second)));
    const heads = columns.map((column) => {
      const order = column === chosen && (direction > 0 ? "ascending" : "descending");
      const onclick = () => sortBy(column, column === chosen ? -direction : column.text ? 1 : -1);
      return html("th", { class: !column.text && "figure", "aria-sort": order }, html("button", { onclick }, column.title));
    });
    const axisHead = html("th", { class: "plot" }, svg("svg", { class: "chart", height: 16 }, axis));
    $("#groups thead").replaceChildren(html("tr", {}, heads, axisHead));
    const tableRow = (row) =>
      html(
        "tr",
        {},
        columns.map((column) => html("td", { class: !column.text && "figure" }, column.cell(row))),
        html("td", { class: "plot" }, groupChart(row, scale)),
      );
    paginate($("#groups .pager"), sorted, GROUPS_PER_PAGE, (page) => $("#groups tbody").replaceChildren(...page.map(tableRow)));
  }
  sortBy(columns[0], 1);
}

const groupButton = (row) => html("button", { class: "link", onclick: () => filterByGroup(row.group) }, groupName(row.group));

const meanWithInterval = (row) => [
  html("strong", {}, number(row.mean, 1)),
  row.low !== null && html("small", {}, span(row.low, row.high)),
];
