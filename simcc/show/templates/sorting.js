// Clicking a heading sorts by that column. Empty cells sort last in both directions.
for (const heading of document.querySelectorAll(".sortable th")) {
  heading.addEventListener("click", () => {
    const body = heading.closest("table").tBodies[0];
    const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
    const compareCells = (a, b) => {
      if (!a.textContent || !b.textContent) return !a.textContent - !b.textContent;
      if (a.dataset.value) return sign * (a.dataset.value - b.dataset.value);
      return sign * a.textContent.localeCompare(b.textContent, undefined, { numeric: true });
    };
    const column = heading.cellIndex;
    body.append(...[...body.rows].sort((a, b) => compareCells(a.cells[column], b.cells[column])));
  });
}
