// Text reaches the page only as text nodes, so a unit's name is never parsed as markup.
function appendElement(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

const readJson = (id) => JSON.parse(document.getElementById(id).textContent);

// The URL's fragment is "section?name=value&…", so that a link, a reload and Back all restore the page's state.
const pageState = {
  read: () => new URLSearchParams(location.hash.split("?")[1]),
  readSection: () => location.hash.slice(1).split("?")[0],

  // An empty value removes its name. Without isNewEntry, Back skips this change.
  write(section, changes, isNewEntry) {
    if (location.protocol === "about:") return; // a notebook's frame has no URL
    const values = pageState.read();
    for (const [name, value] of Object.entries(changes)) value ? values.set(name, value) : values.delete(name);
    const fragment = `#${section}${values.size ? "?" : ""}${values}`;
    if (fragment !== location.hash) history[isNewEntry ? "pushState" : "replaceState"]({}, "", fragment);
  },

  subscribe(callback) {
    addEventListener("hashchange", () => callback(pageState.read()));
    callback(pageState.read());
  },
};

function focusSection(id) {
  const section = document.getElementById(id);
  section?.setAttribute("tabindex", -1);
  section?.focus({ preventScroll: true });
  section?.scrollIntoView();
}

// A plain link to a section would discard the state.
addEventListener("click", (event) => {
  const id = event.target.closest("a[href^='#']")?.hash.slice(1);
  if (!id) return;
  event.preventDefault();
  pageState.write(id, {}, true);
  focusSection(id);
});
const focusLinkedSection = () => pageState.read().size && focusSection(pageState.readSection());
addEventListener("load", focusLinkedSection);
// A link that is pasted into the open page has no history state, unlike the entries that Back returns to.
addEventListener("hashchange", () => history.state || focusLinkedSection());

// Many browsers hide scrollbars, so a box that is wider than the screen gets a visible hint.
addEventListener("load", () => {
  const observer = new ResizeObserver((entries) => {
    for (const { target } of entries) target.classList.toggle("overflowing", target.scrollWidth > target.clientWidth + 1);
  });
  for (const box of document.querySelectorAll(".scroll")) {
    box.after(Object.assign(document.createElement("p"), { className: "scroll-hint", textContent: "Scroll sideways for more →" }));
    observer.observe(box);
  }
});
