// The list builder and the cost editor. Their whole state is in the URL's fragment, by unit name.
(() => {
  const data = readJson("builder-data");
  const model = new WinModel(data);
  const getElement = (id) => document.getElementById(id);
  const formatPercent = (share) => `${Math.round(100 * share)}%`;
  const unitIndices = new Map(data.units.map((unit, index) => [unit.name, index]));
  const recommendedCosts = data.units.map((unit) => unit.cost);
  const recommendedShare = model.auditCosts(recommendedCosts).evenShare;
  const maxCost = Math.max(...data.budgets, ...recommendedCosts);
  const forms = ["a", "b"].map((side) => getElement(`list-${side}`));
  const costInputs = [];
  let costs, lists, auditedCosts; // each list maps a unit's index to its number of copies

  // A link may be edited by hand, or come from another report, so unknown names and invalid numbers are dropped.
  function parseEntries(text, maxValue) {
    const entries = [...new URLSearchParams(text)].map(([name, value]) => [unitIndices.get(name), Number(value)]);
    return new Map(entries.filter(([unit, value]) => unit >= 0 && Number.isInteger(value) && value >= 1 && value <= maxValue));
  }
  const formatEntries = (entries) => String(new URLSearchParams(entries.map(([unit, value]) => [data.units[unit].name, value])));

  function loadState(values) {
    const editedCosts = parseEntries(values.get("costs") ?? "", maxCost);
    costs = recommendedCosts.map((cost, unit) => editedCosts.get(unit) ?? cost);
    lists = ["a", "b"].map((side, index) => parseEntries(values.get(side) ?? data.defaultLists[index], data.maxPurchases));
    render();
  }

  function saveState() {
    const [a, b] = lists.map((list) => formatEntries([...list]) || "none");
    const editedCosts = [...costs.entries()].filter(([unit, cost]) => cost !== recommendedCosts[unit]);
    pageState.write("builder", { a, b, costs: formatEntries(editedCosts) }, true);
    render();
  }

  function changeCopyCount(side, unit, change) {
    const count = Math.min((lists[side].get(unit) ?? 0) + change, data.maxPurchases);
    count > 0 ? lists[side].set(unit, count) : lists[side].delete(unit);
    saveState();
  }

  function renderList(side) {
    const [form, items] = [forms[side], forms[side].querySelector("ul")];
    items.replaceChildren();
    for (const [unit, count] of lists[side]) {
      const [item, { name }] = [appendElement(items, "li"), data.units[unit]];
      appendElement(item, "span", {}, `${count}× ${name} (${count * costs[unit]})`);
      for (const [change, sign, verb] of [[-1, "−", "Remove"], [1, "+", "Add"]]) {
        const id = `change-${side}-${unit}-${verb}`;
        appendElement(item, "button", { type: "button", id, "aria-label": `${verb} one ${name}` }, sign).onclick = () => {
          changeCopyCount(side, unit, change);
          (getElement(id) ?? form.unit).focus(); // rendering has replaced the button
        };
      }
    }
    for (const option of form.unit.options) option.text = `${data.units[option.value].name} (${costs[option.value]})`;
    const summary = model.summarizeList([...lists[side]].flatMap(([unit, count]) => Array(count).fill(unit)), costs);
    form.points.value = summary.points;
    return summary;
  }

  function renderScore(a, b) {
    const [output, bar] = [getElement("builder-score"), getElement("builder-bar")];
    const isTooLarge = [a, b].some(({ points, list }) => points > data.maxPoints || list.length > data.maxPurchases);
    const score = isTooLarge || !a.list.length || !b.list.length ? NaN : model.predictScore(a, b);
    const error = (100 * data.modelError).toFixed(1);
    const verdict = Math.abs(score - 0.5) <= data.evenMargin ? "An even contest" : `List ${score > 0.5 ? "a" : "b"} is favoured`;
    output.dataset.score = score;
    bar.hidden = Number.isNaN(score);
    bar.firstElementChild.style.width = formatPercent(score);
    if (!bar.hidden) output.value = `${verdict}: list a scores ${formatPercent(score)}, with a typical error of ${error} points in 100.`;
    else if (isTooLarge) output.value = `The model covers lists of up to ${data.maxPoints} points and ${data.maxPurchases} units.`;
    else output.value = "Add a unit to each list.";
  }

  function formatList(list) {
    const groups = Map.groupBy(list.toSorted((a, b) => costs[b] - costs[a]), (unit) => unit);
    return [...groups].map(([unit, { length }]) => `${length}× ${data.units[unit].name}`).join(" + ") || "no units";
  }

  function renderAudit() {
    const { evenShare, strongest } = model.auditCosts(costs);
    const items = getElement("editor-strongest");
    const output = getElement("editor-even");
    // The model is better at a change than at a level, so the played share is the starting point.
    const scaledShare = recommendedShare ? (output.dataset.played * evenShare) / recommendedShare : evenShare;
    output.textContent = formatPercent(Math.min(scaledShare, 1));
    output.dataset.share = evenShare;
    items.replaceChildren();
    for (const { budget, label, list, score } of strongest) {
      const description = `${formatList(list)}${label && ` (${label})`}, which scores ${formatPercent(score)}`;
      appendElement(items, "li", {}, `Strongest found at ${budget} points: ${description}.`);
    }
    // The byte-order mark tells a spreadsheet program that the text is UTF-8.
    const csv = data.rosterParts.map((part, unit) => part + (costs[unit] ?? "")).join("");
    getElement("editor-download").href = `data:text/csv;charset=utf-8,${encodeURIComponent(`\ufeff${csv}`)}`;
  }

  function render() {
    renderScore(renderList(0), renderList(1));
    costInputs.forEach((input, unit) => {
      input.value = costs[unit];
      input.classList.toggle("edited", costs[unit] !== recommendedCosts[unit]);
    });
    if (String(costs) !== auditedCosts) renderAudit();
    auditedCosts = String(costs);
  }

  forms.forEach((form, side) => {
    for (const [nation, units] of Map.groupBy(data.units.keys(), (unit) => data.units[unit].nation)) {
      const group = nation ? appendElement(form.unit, "optgroup", { label: nation }) : form.unit;
      for (const unit of units) appendElement(group, "option", { value: unit });
    }
    form.addEventListener("submit", (event) => {
      event.preventDefault();
      changeCopyCount(side, Number(form.unit.value), 1);
    });
  });
  data.units.forEach(({ name }, unit) => {
    const label = appendElement(getElement("editor-costs"), "label");
    appendElement(label, "span", {}, name);
    const input = appendElement(label, "input", { type: "number", min: 1, max: maxCost, required: "" });
    costInputs.push(input);
    input.addEventListener("change", () => {
      if (!input.reportValidity()) return;
      costs[unit] = input.valueAsNumber;
      saveState();
    });
  });
  getElement("editor-costs").addEventListener("submit", (event) => event.preventDefault());
  getElement("editor-reset").addEventListener("click", () => {
    costs = [...recommendedCosts];
    saveState();
  });
  pageState.subscribe(loadState);
})();
