// Draws the positions of a built-in game. `replay/json.rs` writes its data.

/** @typedef {{layer: number, form: string, ink: string | Object<string, number>, centre: number[], size: number[], text?: string}} Shape */

/**
 * @param {string} name
 * @param {Object<string, string | number>} attributes
 * @returns {SVGElement}
 */
function svgElement(name, attributes) {
  const element = document.createElementNS("http://www.w3.org/2000/svg", name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, value);
  return element;
}

/**
 * @param {Shape} shape
 * @returns {SVGElement}
 */
function shapeElement({ form, ink, centre: [x, y], size: [width, height], text }) {
  const hexagonCorners = [[0, -2], [2, -1], [2, 1], [0, 2], [-2, 1], [-2, -1]];
  const element = svgElement(...{
    box: ["rect", { x: x - width / 2, y: y - height / 2, width, height, rx: 3 }],
    disc: ["circle", { cx: x, cy: y, r: width / 2 }],
    hexagon: ["polygon", { points: hexagonCorners.map(([dx, dy]) => `${x + (dx * width) / 4},${y + (dy * height) / 4}`).join(" ") }],
    text: ["text", { x, y, "font-size": height }],
  }[form]);
  element.classList.add(`ink-${typeof ink === "string" ? ink : Object.entries(ink)[0].join("")}`);
  element.textContent = text ?? "";
  return element;
}

/** @param {{form: string, ink: Shape["ink"], meaning: string}} symbol */
function legendItem({ form, ink, meaning }) {
  const icon = svgElement("svg", { viewBox: "0 0 16 16", "aria-hidden": "true" });
  icon.append(shapeElement({ form, ink, centre: [8, 8], size: [16, 16] }));
  const item = document.createElement("li");
  item.append(icon, meaning);
  return item;
}

/**
 * @param {SVGElement} board
 * @param {{size: number[], shapes: Shape[], legend: Object[], frames: {toggled: number[]}[]}} game
 * @returns {(turn: number) => void} Shows a turn.
 */
function setUpBoard(board, { size, shapes, legend, frames }) {
  const depths = [...new Set(shapes.map((shape) => shape.layer))].sort((a, b) => a - b);
  const layers = new Map(depths.map((depth) => [depth, board.appendChild(svgElement("g", {}))]));
  const shown = new Map();
  let turn = 0;

  /** @param {number} index The shape to show if it is hidden, or to hide if it is shown. */
  function toggleShape(index) {
    shown.get(index)?.remove();
    if (!shown.delete(index)) shown.set(index, layers.get(shapes[index].layer).appendChild(shapeElement(shapes[index])));
  }

  board.setAttribute("viewBox", `0 0 ${size.join(" ")}`);
  board.classList.toggle("blank", shapes.length === 0);
  document.getElementById("legend").append(...legend.map(legendItem));
  frames[0].toggled.forEach(toggleShape);
  return (targetTurn) => {
    // A frame lists the shapes that differ from the previous frame, so the list works in both directions.
    while (turn < targetTurn) frames[++turn].toggled.forEach(toggleShape);
    while (turn > targetTurn) frames[turn--].toggled.forEach(toggleShape);
  };
}
