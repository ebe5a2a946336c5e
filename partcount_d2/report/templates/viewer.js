// One photo at full size, with zoom, beside the cards of its objects.

const NARROWEST_VIEW = 160; // in the photo's pixels
const viewer = $("#viewer");
const stage = $("#viewer .stage");
let viewed; // the objects or photos that the arrows step through, and the position among them

function startViewer() {
  const step = (by) => viewed.items[viewed.position + by] && openViewer(viewed.items, viewed.position + by);
  for (const button of viewer.querySelectorAll("[data-step]")) button.onclick = () => step(Number(button.dataset.step));
  $("#viewer .close").onclick = () => viewer.close();
  viewer.onkeydown = ({ key }) => (key === "ArrowLeft" && step(-1)) || (key === "ArrowRight" && step(1)) || true;
  stage.onwheel = zoom;
  stage.onpointermove = drag;
  stage.onpointerdown = ({ target }) => {
    const mark = target.closest("[data-index]");
    if (mark) select(Number(mark.dataset.index));
  };
  new ResizeObserver(keepMarkSizes).observe(stage);
}

function openViewer(items, position) {
  viewed = { items, position };
  const item = items[position];
  const photo = item.photo ?? item;
  const totals = html("small", {}, `${number(photo.count)} ${countWords(photo)}`);
  $("#viewer h2").replaceChildren(html("span", {}, photo.name), totals);
  stage.replaceChildren(photoFigure(photo, "photo"));
  $("#viewer aside").replaceChildren(...photo.objects.map((obj) => objectCard(obj, () => select(obj.index))));
  if (!viewer.open) viewer.showModal();
  if (!viewer.contains(document.activeElement)) $("#viewer .close").focus();
  keepMarkSizes();
  if (item.photo) select(item.index);
}

function select(index) {
  for (const element of viewer.querySelectorAll(".selected")) element.classList.remove("selected");
  const card = $("#viewer aside").children[index];
  for (const element of [card, stage.querySelector(`.object[data-index="${index}"]`)]) element.classList.add("selected");
  card.scrollIntoView({ block: "nearest" });
}

function zoom(event) {
  event.preventDefault();
  const figure = stage.firstChild;
  const view = figure.viewBox.baseVal;
  const whole = wholePhoto();
  const narrowest = Math.min(NARROWEST_VIEW * Math.max(whole.width / whole.height / 1.5, 1), whole.width / 12);
  const width = Math.min(Math.max(view.width * Math.exp(event.deltaY / 500), narrowest), whole.width);
  const factor = width / view.width;
  const pointer = new DOMPoint(event.clientX, event.clientY).matrixTransform(figure.getScreenCTM().inverse());
  moveView(pointer.x + (view.x - pointer.x) * factor, pointer.y + (view.y - pointer.y) * factor, width);
}

function drag({ buttons, movementX, movementY }) {
  if (buttons !== 1) return;
  const view = stage.firstChild.viewBox.baseVal;
  moveView(view.x - movementX * pixelSize(), view.y - movementY * pixelSize(), view.width);
}

function moveView(x, y, width) {
  const whole = wholePhoto();
  const height = (width * whole.height) / whole.width;
  // The stage shows more than the view box where their shapes differ, as in a panorama.
  const { width: across, height: down } = stage.firstChild.getBoundingClientRect();
  const pixel = Math.max(width / across, height / down);
  function within(start, size, shown, end) {
    const reach = Math.min(shown, end) / 2;
    return Math.max(Math.min(start + size / 2, end - reach), reach) - size / 2;
  }
  const corner = [within(x, width, across * pixel, whole.width), within(y, height, down * pixel, whole.height)];
  stage.firstChild.setAttribute("viewBox", [...corner, width, height].join(" "));
  keepMarkSizes();
}

function wholePhoto() {
  const item = viewed.items[viewed.position];
  return item.photo ?? item;
}

// A screen pixel, in the photo's pixels.
const pixelSize = () => 1 / stage.firstChild.getScreenCTM().a;

function keepMarkSizes() {
  if (viewer.open) stage.style.setProperty("--pixel", pixelSize());
}
