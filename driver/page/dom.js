/* Making elements, and putting numbers into words. Strings only ever become text nodes. */

/* Attributes named on... are listeners. Those that are null or false are left out, as are such children. */
function fill(node, attributes, children) {
  const given = (value) => value !== null && value !== undefined && value !== false;
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (given(value)) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter(given));
  return node;
}

const html = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const button = (text, onclick, label) => html("button", { onclick, "aria-label": label }, text);

function refill(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const sum = (values) => values.reduce((total, value) => total + value, 0);

/* A figure that was not measured is null. */
const unlessMissing = (format) => (value) => (value === null ? "–" : format(value));
const grouped = unlessMissing(new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 }).format);
const tenths = unlessMissing((value) => value.toFixed(1));
const percent = unlessMissing((fraction) => `${(100 * fraction).toFixed(1)}%`);
const times = unlessMissing((ratio) => `${ratio.toFixed(ratio < 0.01 ? 4 : ratio < 0.1 ? 3 : 2)}×`);
const margin = (fraction) => (fraction > 0 ? `±${Math.ceil(100 * fraction)}%` : "–");
const counted = (count, noun) => `${grouped(count)} ${noun}${count === 1 ? "" : "s"}`;
const address = (offset) => `heap${offset < 0 ? "−" : "+"}0x${Math.abs(offset).toString(16)}`;
const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1)}.`;
const kindName = (error) => error.kind.replaceAll("_", " ");

function shortBytes(bytes, digits = 3) {
  const power = clamp(Math.floor(Math.log2(bytes) / 10), 0, 4);
  return `${Number((bytes / 1024 ** power).toPrecision(power ? digits : 4))} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

const card = (title, ...children) =>
  html("section", { class: "card" }, html("h2", {}, title), children);
const hint = (text) => html("p", { class: "soft small" }, text);
const notice = (...text) => html("p", { class: "notice" }, text);
const key = (style, ...text) => html("li", {}, html("span", { class: `swatch ${style}` }), text);

/* Each figure is [label, value, remark]. */
function pageHeader(title, facts, figures) {
  document.title = `${title} · malloc lab`;
  return html(
    "header",
    {},
    html(
      "div",
      {},
      html("h1", {}, title),
      html("p", { class: "soft" }, facts.filter(Boolean).join(" · ")),
    ),
    html(
      "dl",
      { class: "figures" },
      figures.map(([label, value, remark]) =>
        html(
          "div",
          {},
          html("dt", {}, label),
          html("dd", {}, html("strong", {}, value), html("span", { class: "soft small" }, remark)),
        ),
      ),
    ),
  );
}

/* The first line of a failure's message, which opens to show the rest. */
function failureDetails(error, attributes = {}, withLinks = (text) => text) {
  const [first, ...rest] = error.message.split("\n");
  const where = [
    error.trace && ` on ${error.trace}`,
    error.line && withLinks(`, line ${error.line}`),
    error.source && `, ${error.source}`,
  ].filter(Boolean);
  const head = [html("strong", { class: "bad" }, kindName(error), where), ": ", withLinks(first)];
  if (rest.length === 0) return html("p", { class: attributes.class }, head);
  return html(
    "details",
    attributes,
    html("summary", {}, head),
    html("pre", { tabindex: 0 }, withLinks(rest.join("\n"))),
  );
}

function chooser(label, names, chosen, onChoice) {
  const select = html(
    "select",
    { onchange: () => onChoice(select.selectedIndex) },
    names.map((name) => html("option", {}, name)),
  );
  select.selectedIndex = chosen;
  return html("label", {}, html("span", { class: "soft" }, label, " "), select);
}

const tip = {
  node: document.getElementById("tip"),
  show(text, x, y) {
    const { node } = this;
    node.textContent = text;
    node.hidden = false;
    node.style.left = "0";
    const fitsBelow = y + 16 + node.offsetHeight < innerHeight;
    node.style.top = `${fitsBelow ? y + 16 : y - 12 - node.offsetHeight}px`;
    node.style.left = `${clamp(x + 12, 4, document.documentElement.clientWidth - node.offsetWidth - 4)}px`;
  },
  hide() {
    this.node.hidden = true;
  },
};

/* A finger leaves whatever it taps, and what the tap brought up must stay. */
const unlessTouch = (listener) => (event) => event.pointerType === "touch" || listener(event);

/* Attributes that show `text` on hover, tap and focus, and give it to a screen reader. */
function explained(text) {
  const show = ({ currentTarget }) => {
    const box = currentTarget.getBoundingClientRect();
    tip.show(text, box.left + box.width / 2, box.top + Math.min(box.height, 8));
  };
  const hide = () => tip.hide();
  return {
    role: "img",
    "aria-label": text,
    onpointerenter: show,
    onfocus: show,
    onclick: show,
    onpointerleave: unlessTouch(hide),
    onblur: hide,
  };
}

/* Whatever is drawn to fit its box or in the theme's colours registers here. */
const redraws = [];
