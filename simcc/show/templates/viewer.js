// Applies the changes that simcc recorded for each line of a replay, and draws the result. It contains no game rule.
(() => {
  const PLAY_INTERVAL_MS = 1300;
  const MIN_MAP_SCALE = 0.135; // pixels per map unit, at which the map's text is 10 px
  const IMPAIRED_CONDITIONS = ["broken", "disrupted"];
  const MARKER_PATHS = {
    smoke: "M-75 0a75 75 0 1 0 150 0a75 75 0 1 0 -150 0",
    blaze: "M0-70Q70 20 40 55Q0 80 -40 55Q-70 20 0-70",
    wreck: "M-38-38l76 76m0-76l-76 76",
    fortification: "M-70 45l18 22l18-22l17 22l17-22l17 22l17-22l18 22l18-22",
    rubble: "M-55-35h28m22 22h28m-68 30h28m32 20h28",
  };
  const MARKER_KEYS = { blaze: "orange flame: blaze", fortification: "zigzag: fortification", rubble: "bricks: rubble" };
  const HEX_PATH = "m-100 0l50-87h100l50 87l-50 87h-100z";
  const STAR_PATH = "M0-62L15-20L59-19L24 8L36 50L0 25L-36 50L-24 8L-59-19L-15-20Z";
  const battles = readJson("viewer-data");
  const getPart = (name) => document.getElementById(`viewer-${name}`);
  const controls = getPart("controls").elements;
  let battle, layers, pieceElements, timer;

  const locateHex = (hex) => battle.map.hexes[hex].slice(0, 2);
  const translateTo = (hex) => `translate(${locateHex(hex)})`;
  const appendTitled = (parent, tag, attributes, title) =>
    appendElement(appendElement(parent, tag, attributes), "title", {}, title);

  function drawMap({ title, rows, hexes, lines, terrain }) {
    const svg = getPart("map");
    const [width, height] = [0, 1].map((axis) => Math.max(...hexes.map((hex) => hex[axis])) + 305);
    svg.replaceChildren();
    svg.setAttribute("viewBox", `-200 -200 ${width} ${height}`);
    svg.setAttribute("aria-label", `The map: ${title}`);
    Object.assign(svg.style, { minWidth: `${MIN_MAP_SCALE * width}px`, minHeight: `${MIN_MAP_SCALE * height}px` });
    hexes.forEach(([x, y, fill, name], hex) => {
      appendTitled(svg, "path", { class: "hex", fill, d: `M${x} ${y}${HEX_PATH}` }, name);
      if (hex % rows === 0) appendElement(svg, "text", { class: "coordinate", x, y: -145 }, name[0]);
      if (hex < rows) appendElement(svg, "text", { class: "coordinate", x: -152, y }, name.slice(1));
    });
    for (const [, stroke, width, isDashed, segments] of lines) {
      const style = { stroke, "stroke-width": 4 * width, "stroke-dasharray": isDashed ? "4 16" : "none" };
      const d = segments.map(([start, end]) => `M${start}L${end}`).join("");
      appendElement(svg, "path", { ...style, d, "stroke-linecap": "round" });
    }
    layers = Object.fromEntries(["markers", "pieces", "shots"].map((name) => [name, appendElement(svg, "g")]));
    const legend = getPart("legend");
    legend.replaceChildren();
    for (const [label, colour] of [...terrain, ...lines]) {
      const item = appendElement(legend, "li");
      appendElement(item, "span", { style: `background: ${colour}` });
      item.append(label);
    }
    for (const label of ["★ objective", "✕ wreck", "● smoke", "▲ facing", "dashes: fire"])
      appendElement(legend, "li", {}, label);
    const kinds = new Set(battle.orders.flat().flatMap((line) => (line.markers ?? []).map(([, kind]) => kind)));
    for (const [kind, key] of Object.entries(MARKER_KEYS)) if (kinds.has(kind)) appendElement(legend, "li", {}, key);
    appendElement(legend, "li", {}, `white counter: ${IMPAIRED_CONDITIONS.join(" or ")}`);
  }

  function computeState(orderIndex) {
    const state = { pieces: new Map(), markers: new Map(), panel: new Map() };
    for (const line of battle.orders.slice(0, orderIndex + 1).flat()) {
      for (const [tag, [name, side, hex, facing, conditions, isLost]] of line.pieces ?? [])
        state.pieces.set(tag, { name, side, hex, facing, conditions, isLost });
      for (const [hex, kind, label] of line.markers ?? []) state.markers.set(`${kind} ${hex}`, { hex, kind, label });
      for (const [heading, text] of line.panel ?? []) state.panel.set(heading, text);
    }
    return state;
  }

  function drawMarkers(markers, lines) {
    for (const layer of [layers.markers, layers.shots]) layer.replaceChildren();
    for (const hex of battle.map.objectives) {
      const holder = markers.get(`control ${hex}`)?.label;
      const sideClass = holder ? `side-${"ab".indexOf(holder)}` : "";
      const attributes = { class: `objective ${sideClass}`, d: STAR_PATH, transform: translateTo(hex) };
      appendElement(layers.markers, "path", { ...attributes, class: `objective-hex ${sideClass}`, d: HEX_PATH });
      appendTitled(layers.markers, "path", attributes, holder ? `objective, held by ${holder}` : "objective");
    }
    for (const { hex, kind, label } of markers.values()) {
      if (!label || !MARKER_PATHS[kind]) continue;
      const attributes = { class: `marker ${kind}`, d: MARKER_PATHS[kind], transform: translateTo(hex) };
      appendTitled(layers.markers, "path", attributes, label);
    }
    for (const [side, start, end] of lines.flatMap((line) => line.moves ?? []))
      appendElement(layers.markers, "path", { class: `move side-${side}`, d: `M${locateHex(start)}L${locateHex(end)}` });
    for (const [side, start, end] of lines.flatMap((line) => line.shots ?? [])) {
      appendElement(layers.shots, "path", { class: `shot side-${side}`, d: `M${locateHex(start)}L${locateHex(end)}` });
      appendElement(layers.shots, "circle", { class: `shot side-${side}`, r: 98, transform: translateTo(end) });
    }
  }

  function drawPieces(pieces) {
    const stacks = Map.groupBy([...pieces].filter(([, piece]) => piece.hex >= 0), ([, piece]) => piece.hex);
    for (const [tag, element] of pieceElements) if (!(pieces.get(tag)?.hex >= 0)) element.remove();
    for (const [hex, stack] of stacks) {
      stack.forEach(([tag, { name, side, facing, conditions }], index) => {
        if (!pieceElements.get(tag)?.isConnected) pieceElements.set(tag, appendElement(layers.pieces, "g"));
        const element = pieceElements.get(tag);
        const [x, y] = locateHex(hex);
        const offset = (index - (stack.length - 1) / 2) * Math.min(78, 200 / stack.length);
        const isImpaired = conditions.some((condition) => IMPAIRED_CONDITIONS.includes(condition));
        element.setAttribute("class", `piece side-${side}`);
        element.classList.toggle("impaired", isImpaired);
        element.classList.toggle("concealed", conditions.includes("hidden"));
        Object.assign(element.dataset, { tag, hex });
        element.style.transform = `translate(${x + offset / 4}px, ${y + offset}px)`;
        element.replaceChildren();
        appendElement(element, "title", {}, [name, ...conditions].join(", "));
        if (facing >= 0) appendElement(element, "path", { d: "M-42-38L0-112L42-38z", transform: `rotate(${60 * facing})` });
        const width = 42 * tag.length + 26;
        appendElement(element, "rect", { x: -width / 2, y: -42, width, height: 84, rx: facing >= 0 ? 10 : 42 });
        appendElement(element, "text", {}, tag);
      });
    }
  }

  function writeDetails({ pieces, panel }, lines) {
    const [panelList, log, forces] = ["panel", "log", "forces"].map(getPart);
    for (const element of [panelList, log, forces]) element.replaceChildren();
    for (const [heading, text] of panel) {
      appendElement(panelList, "dt", {}, heading);
      appendElement(panelList, "dd", {}, text);
    }
    for (const { text, indent, dice } of lines) {
      const item = appendElement(log, "li", { class: indent < 2 ? "heading" : "", style: `--indent: ${indent}` }, text);
      const diceRow = appendElement(item, "div", { "aria-hidden": true });
      for (const [face, style] of dice ?? []) appendElement(diceRow, "span", { class: `die ${style}` }, face);
    }
    const sortedPieces = [...pieces].sort(([a], [b]) => a.localeCompare(b, "en", { numeric: true }));
    for (const [tag, { name, side, conditions, isLost }] of sortedPieces) {
      const item = appendElement(forces, "li", { class: `side-${side}${isLost ? " lost" : ""}` });
      appendElement(item, "strong", {}, tag);
      appendElement(item, "span", {}, name);
      appendElement(item, "small", {}, conditions.join(", ") || (isLost ? "lost" : ""));
    }
  }

  function selectBattle(index) {
    const selected = battles[index] ?? battles[0];
    controls.battle.selectedIndex = battles.indexOf(selected);
    if (selected === battle) return;
    battle = selected;
    pieceElements = new Map();
    controls.order.max = battle.orders.length - 1;
    getPart("root").classList.toggle("text-only", !battle.map);
    getPart("caption").textContent = battle.caption;
    getPart("text").textContent = battle.orders.flat().map((line) => "  ".repeat(line.indent) + line.text).join("\n");
    if (battle.map) drawMap(battle.map);
  }

  function showOrder(index) {
    controls.order.value = index; // the slider limits it to its range
    const orderIndex = controls.order.valueAsNumber;
    const [state, lines] = [computeState(orderIndex), battle.orders[orderIndex]];
    controls.position.value = `Step ${orderIndex + 1} of ${battle.orders.length}`;
    writeDetails(state, lines);
    if (!battle.map) return;
    drawMarkers(state.markers, lines);
    drawPieces(state.pieces);
  }

  function saveState() {
    pageState.write("viewer", { battle: controls.battle.selectedIndex, step: controls.order.valueAsNumber }, false);
  }

  function setPlaying(isPlaying) {
    clearInterval(timer);
    timer = isPlaying ? setInterval(playNextOrder, PLAY_INTERVAL_MS) : undefined;
    controls.play.textContent = isPlaying ? "Pause" : "Play";
  }

  function playNextOrder() {
    showOrder(controls.order.valueAsNumber + 1);
    if (controls.order.value === controls.order.max) goToOrder(controls.order.valueAsNumber);
  }

  function goToOrder(index) {
    setPlaying(false);
    showOrder(index);
    saveState();
  }

  const actions = {
    first: () => goToOrder(0),
    back: () => goToOrder(controls.order.valueAsNumber - 1),
    next: () => goToOrder(controls.order.valueAsNumber + 1),
    last: () => goToOrder(battle.orders.length),
    play() {
      if (timer) return goToOrder(controls.order.valueAsNumber);
      if (controls.order.value === controls.order.max) showOrder(0);
      setPlaying(true);
    },
  };
  for (const [name, action] of Object.entries(actions)) controls[name].addEventListener("click", action);
  controls.order.addEventListener("input", () => showOrder(controls.order.valueAsNumber));
  controls.order.addEventListener("change", () => goToOrder(controls.order.valueAsNumber));
  controls.battle.addEventListener("change", () => {
    selectBattle(controls.battle.selectedIndex);
    goToOrder(0);
  });
  getPart("root").addEventListener("keydown", (event) => {
    const action = actions[{ ArrowLeft: "back", ArrowRight: "next", Home: "first", End: "last" }[event.key]];
    if (!action || event.altKey || event.metaKey || event.target.matches("input, select, .scroll, pre")) return;
    event.preventDefault();
    action();
  });
  pageState.subscribe((values) => {
    selectBattle(Number(values.get("battle")));
    showOrder(Number(values.get("step")) || 0);
  });
})();
