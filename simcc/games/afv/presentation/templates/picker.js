// Looks up probabilities in the precomputed tables, and draws them. This script contains no game rule.
(async () => {
  const getElement = (id) => document.getElementById(id);
  const data = readJson("picker-data");
  const compressed = new Blob([Uint8Array.from(atob(data.codes), (character) => character.charCodeAt(0))]);
  const codes = new DataView(
    await new Response(compressed.stream().pipeThrough(new DecompressionStream("gzip"))).arrayBuffer(),
  );
  const form = getElement("picker-choices");
  const [, , , outcomeCount, , rangeCount] = data.shape;
  const facings = [
    { name: "front or side", colour: "#0072b2", dashes: "" },
    { name: "rear", colour: "#d55e00", dashes: "7 4" },
  ];
  const listIndices = (count) => [...Array(count).keys()];

  function getLabel(outcome, facing, range) {
    const indices = [form.situation.value, form.attacker.value, form.target.value, outcome, facing, range - 1];
    return data.labels[
      codes.getUint16(
        2 * indices.reduce((index, position, axis) => index * data.shape[axis] + Number(position), 0),
        true,
      )
    ];
  }
  const getPercent = (facing, range) => parseFloat(getLabel(form.outcome.value, facing, range));

  function drawChart(svg, maxRange, maxPercent) {
    const getX = (range) => 58 + (370 * (range - 1)) / Math.max(maxRange - 1, 1);
    const getY = (percent) => 265 - (232 * percent) / maxPercent;
    for (const step of listIndices(6)) {
      const percent = (maxPercent * step) / 5;
      appendElement(svg, "path", { d: `M52 ${getY(percent)}H434`, stroke: "#e0e0e0" });
      appendElement(svg, "text", { x: 48, y: getY(percent) + 4, "text-anchor": "end" }, `${percent}%`);
    }
    const plottedRanges = listIndices(maxRange).map((index) => index + 1);
    for (const range of plottedRanges.filter((range) => range % Math.ceil(maxRange / 12) === 0))
      appendElement(svg, "text", { x: getX(range), y: 283, "text-anchor": "middle" }, range);
    appendElement(svg, "text", { x: 243, y: 304, "text-anchor": "middle" }, "range (hexes)");
    appendElement(svg, "text", { x: 4, y: 14 }, "chance");
    facings.forEach(({ name, colour, dashes }, facing) => {
      const line = { stroke: colour, "stroke-width": 2.5, "stroke-dasharray": dashes, fill: "none" };
      appendElement(svg, "polyline", {
        ...line,
        points: plottedRanges.map((range) => `${getX(range)},${getY(getPercent(facing, range))}`).join(" "),
      });
      for (const range of plottedRanges)
        appendElement(svg, "circle", { cx: getX(range), cy: getY(getPercent(facing, range)), r: 3, fill: colour });
      appendElement(svg, "path", { ...line, d: `M${190 + 135 * facing} 10h26` });
      appendElement(svg, "text", { x: 222 + 135 * facing, y: 14 }, name);
    });
  }

  function drawRose(svg, maxRange, maxPercent) {
    const radius = Math.min(maxRange, data.radius);
    const size = 152 / (Math.sqrt(3) * (radius + 0.5));
    const getColour = (percent) => data.colours[Math.round(((data.colours.length - 1) * percent) / maxPercent)];
    const listCorners = (x, y) =>
      listIndices(6).map((corner) => [
        185 + size * (x + Math.cos((corner * Math.PI) / 3)),
        155 - size * (y + Math.sin((corner * Math.PI) / 3)),
      ]);
    for (const [x, y, range, facing] of data.hexes.filter((hex) => hex[2] <= radius)) {
      const hex = appendElement(svg, "polygon", {
        points: listCorners(x, y).join(" "),
        fill: getColour(getPercent(facing, range)),
        stroke: "#0003",
        "stroke-width": 0.5,
      });
      appendElement(
        hex,
        "title",
        {},
        `Range ${range}, ${facings[facing].name}: ${getLabel(form.outcome.value, facing, range)}`,
      );
    }
    appendElement(svg, "path", { d: `M185 ${155 - 0.7 * size}l${0.5 * size} ${1.2 * size}h${-size}z` });
    for (const step of listIndices(6)) {
      appendElement(svg, "rect", {
        x: 360,
        y: 205 - 24 * step,
        width: 20,
        height: 24,
        fill: getColour((maxPercent * step) / 5),
      });
      appendElement(svg, "text", { x: 386, y: 222 - 24 * step }, `${(maxPercent * step) / 5}%`);
    }
  }

  function drawTable(facing, maxRange) {
    const body = getElement(`picker-table-${facing}`).tBodies[0];
    body.replaceChildren();
    for (const index of listIndices(maxRange)) {
      const row = body.insertRow();
      for (const text of [
        index + 1,
        ...listIndices(outcomeCount).map((outcome) => getLabel(outcome, facing, index + 1)),
      ])
        row.insertCell().textContent = text;
    }
  }

  function render() {
    const hasAnyChance = (index) =>
      listIndices(outcomeCount).some((outcome) => parseFloat(getLabel(outcome, 1, index + 1)) > 0);
    const maxRange = Math.min(rangeCount, listIndices(rangeCount).findLastIndex(hasAnyChance) + 2);
    const highestPercent = Math.max(
      ...listIndices(maxRange).flatMap((index) => [getPercent(0, index + 1), getPercent(1, index + 1)]),
    );
    const maxPercent = [1, 5, 10, 25, 50, 100].find((limit) => limit >= highestPercent);
    const [chart, rose] = [getElement("picker-chart"), getElement("picker-rose")];
    for (const element of [chart, rose]) element.replaceChildren();
    drawChart(chart, maxRange, maxPercent);
    drawRose(rose, maxRange, maxPercent);
    for (const facing of listIndices(facings.length)) drawTable(facing, maxRange);
    const [attacker, target, situation] = [form.attacker, form.target, form.situation].map(
      (menu) => menu.selectedOptions[0].text,
    );
    for (const caption of document.querySelectorAll(".picker-selection"))
      caption.textContent = `${attacker} against ${target}. ${situation}.`;
  }

  form.addEventListener("change", render);
  render();
})();
