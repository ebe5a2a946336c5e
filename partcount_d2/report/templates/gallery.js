// The cards of the objects or the photos, with their order and filters.

const controls = $("#controls").elements;
const groups = [...new Set(counted.map((photo) => photo.group))].sort(compareNames);

// An object that no label matches is all error, unless its photo has unlabelled objects.
function relativeError(obj) {
  if (!obj.truth) return obj.photo.exhaustive ? 1 : 0;
  return trueCount(obj) === null ? 0 : Math.abs(obj.count - trueCount(obj)) / Math.max(trueCount(obj), 1);
}

// Each order is a key to sort by, lowest first. Ties stay in the order of the tables.
const VIEWS = {
  objects: {
    noun: "object",
    items: objects,
    perPage: 48,
    card: objectCard,
    orders: {
      "Least certain first": (obj) => -obj.doubt,
      "Most certain first": (obj) => obj.doubt,
      ...(settings.labelled && { "Largest error first": (obj) => -relativeError(obj) }),
      ...(!settings.outlines && { "Highest count first": (obj) => -obj.count, "Lowest count first": (obj) => obj.count }),
      "By photo": () => 0,
    },
  },
  photos: {
    noun: "photo",
    items: counted,
    perPage: 24,
    card: photoCard,
    orders: {
      "By name": () => 0,
      "Least certain first": (photo) => -photo.doubt,
      "Highest count first": (photo) => -photo.count,
      "Lowest count first": (photo) => photo.count,
      ...(!settings.outlines && { "Most objects first": (photo) => -photo.objects.length }),
    },
  },
};

function startGallery() {
  addLayerSwitches();
  groups.forEach((group, index) => controls.group.add(new Option(groupName(group), index)));
  settings.categories.forEach(({ name }, index) => controls.category.add(new Option(name, index)));
  controls.group.hidden = groups.length < 2;
  controls.category.hidden = !severalClasses;
  if (settings.outlines) controls.view.value = "photos";
  $("#controls").onsubmit = (event) => event.preventDefault();
  $("#controls").oninput = ({ target }) => {
    if (target.name === "view") offerOrders();
    if (target.type !== "checkbox") showCards();
  };
  offerOrders();
  showCards();
}

function offerOrders() {
  controls.order.replaceChildren(...Object.keys(VIEWS[controls.view.value].orders).map((name) => new Option(name)));
}

function filterByGroup(group) {
  controls.group.value = groups.indexOf(group);
  showCards();
  $("#gallery").scrollIntoView();
}

// Whether an object or a photo passes the filters.
function currentFilter() {
  // macOS stores an accent apart from its letter, and keyboards do not.
  const plain = (text) => text.normalize().toLowerCase();
  const [search, group, category] = [plain(controls.search.value.trim()), controls.group.value, controls.category.value];
  const [least, most] = [Number(controls.least.value), Number(controls.most.value || Infinity)];
  const fits = (photo) => (!group || photo.group === groups[group]) && plain(photo.name).includes(search);
  const fitting = new Set(counted.filter(fits));
  const countOf = (item) => item.count ?? item.photo.count;
  return (item) =>
    fitting.has(item.photo ?? item) &&
    least <= countOf(item) &&
    countOf(item) <= most &&
    (!category || (item.objects ?? [item]).some((obj) => obj.category === Number(category)));
}

function showCards() {
  const view = VIEWS[controls.view.value];
  const key = view.orders[controls.order.value];
  const items = view.items.filter(currentFilter()).sort((first, second) => key(first) - key(second));
  const all = several(view.items.length, view.noun);
  $("#shown").textContent = items.length === view.items.length ? all : `${number(items.length)} of ${all}`;
  $("#cards").className = controls.view.value;
  const show = (page, start) =>
    $("#cards").replaceChildren(...page.map((item, index) => view.card(item, () => openViewer(items, start + index))));
  paginate($("#gallery .pager"), items, view.perPage, show, () => $("#gallery").scrollIntoView());
}

function objectCard(obj, onclick) {
  const remarks = [
    severalClasses && settings.categories[obj.category].name,
    obj.actual !== null && `actual ≈ ${number(obj.actual)}`,
    trueCount(obj) !== null && `labelled ${number(trueCount(obj))}`,
    settings.labelled && !obj.truth && "no label",
    obj.atEdge && "cut by the frame",
  ].filter(Boolean);
  return html(
    "button",
    { class: "card", style: colourOf(obj), onclick },
    cropFigure(obj),
    html("span", { class: "number" }, `#${obj.index + 1}`),
    html(
      "span",
      { class: "line" },
      obj.count !== null && html("strong", { class: "count" }, number(obj.count)),
      obj.interval && html("span", { class: "range" }, obj.interval.join("–")),
      html("small", { class: "score" }, `score ${number(obj.score, 2)}`),
    ),
    remarks.length > 0 && html("span", { class: "remarks" }, remarks.map((remark) => html("span", {}, remark))),
    nameLine(obj.photo),
  );
}

function photoCard(photo, onclick) {
  const count = html("strong", { class: "count" }, number(photo.count));
  const line = html("span", { class: "line" }, count, countWords(photo));
  return html("button", { class: "card", onclick }, photoFigure(photo, "thumbnail"), line, nameLine(photo));
}

// CSS cuts a long name at its start, because names differ at their ends.
const nameLine = (photo) => html("small", { class: "name", title: photo.name }, html("bdi", {}, photo.name));
