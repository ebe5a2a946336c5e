// Builds the page's elements. Children are added as nodes or as text, never as markup, so names stay text.

const $ = (selector) => document.querySelector(selector);

function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element[name] = value;
    else if (value !== null && value !== false) element.setAttribute(name, value);
  }
  element.append(...children.flat().filter((child) => child !== null && child !== false));
  return element;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const numberFormats = [0, 1, 2].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);
const number = (value, digits = 0) => (value === null ? "–" : numberFormats[digits].format(value));
const plural = (count, noun) => `${noun}${count === 1 ? "" : "s"}`;
const several = (count, noun) => `${number(count)} ${plural(count, noun)}`;
const capitalised = (text) => text.charAt(0).toUpperCase() + text.slice(1);
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);

// "plot 2" comes before "plot 10".
const compareNames = new Intl.Collator("en", { numeric: true }).compare;

// Hands `show` one page of the items at a time, so that the page stays small however many there are.
function paginate(pager, items, size, show, onTurn = () => {}) {
  const pages = Math.max(1, Math.ceil(items.length / size));
  function open(wanted) {
    const page = Math.min(Math.max(Math.round(wanted) || 1, 1), pages);
    const turn = (to) => {
      open(to);
      onTurn();
    };
    show(items.slice((page - 1) * size, page * size), (page - 1) * size);
    pager.hidden = pages === 1;
    pager.replaceChildren(
      html("button", { disabled: page === 1, onclick: () => turn(page - 1) }, "Previous"),
      html("input", { type: "number", value: page, "aria-label": "Page", onchange: (e) => turn(e.target.value) }),
      `of ${number(pages)}`,
      html("button", { disabled: page === pages, onclick: () => turn(page + 1) }, "Next"),
    );
  }
  open(1);
}
