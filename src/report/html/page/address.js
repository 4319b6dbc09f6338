// Where the reader is, kept in the fragment of the page's address so that it can be sent on, reloaded and gone back to.

/** Browsers refuse to replace the address more often. */
const SETTLING_MS = 120;

/** @type {Address} */
export let address = {};
let timer = 0;

/** @type {(wanted: Address) => string} */
export function linkTo(wanted) {
  const fields = Object.entries(wanted).filter(([, value]) => value !== undefined);
  return `#${new URLSearchParams(fields.map(([name, value]) => [name, `${value}`]))}`;
}

function settle() {
  if (timer) history.replaceState(null, "", linkTo(address));
  clearTimeout(timer);
  timer = 0;
}

/** A move inside a view, which Back passes over. @param {Address} changes */
export function note(changes) {
  address = { ...address, ...changes };
  timer ||= setTimeout(settle, SETTLING_MS);
}

let onVisit = () => {};

/** A move to another result, site or view. @param {Address} wanted */
export function visit(wanted) {
  settle();
  address = wanted;
  history.pushState(null, "", linkTo(address));
  onVisit();
}

/** @param {() => void} showAddress Is called now, and whenever the address changes. */
export function follow(showAddress) {
  onVisit = showAddress;
  const read = () => {
    clearTimeout(timer);
    timer = 0;
    const fields = new URLSearchParams(location.hash.slice(1));
    const number = (/** @type {string} */ name) =>
      /^\d+$/.test(fields.get(name) ?? "") ? Number(fields.get(name)) : undefined;
    const text = (/** @type {string} */ name) => fields.get(name) ?? undefined;
    address = {
      result: number("result"),
      site: number("site"),
      view: text("view"),
      step: number("step"),
      round: number("round"),
      function: text("function"),
    };
    onVisit();
  };
  addEventListener("popstate", read);
  read();
}

/** A link that opens in the page, and that the browser can copy. @type {(wanted: Address, text: string) => HTMLElement} */
export function link(wanted, text) {
  const element = Object.assign(document.createElement("a"), { href: linkTo(wanted), textContent: text });
  element.onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    visit(wanted);
  };
  return element;
}
