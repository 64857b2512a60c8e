// The controls and the text of a replay. `board.js` or `viewer.js` shows its positions.

const MIN_TURN_MS = 20;
const MAX_TURN_MS = 400;
// Playing a whole game takes about this long, unless its viewer has animations.
const PLAY_MS = 40_000;

/**
 * Shows the stderr of the bot's latest turn.
 * @param {Object<number, {note: string, stderr: string}>} turns The turns in which the bot was asked.
 * @param {number} turn
 */
function showStderr(turns, turn) {
  while (turn > 0 && !(turn in turns)) turn--;
  const { note, stderr } = turns[turn] ?? {};
  document.getElementById("turn-note").textContent = note ? `Turn ${turn}: ${note}` : "The bot has not been asked yet.";
  document.getElementById("stderr").textContent = stderr ?? "";
}

/** @param {HTMLElement} root */
function setUpReplay(root) {
  const game = JSON.parse(root.dataset.frames);
  const { frames } = game;
  const ids = ["board", "viewer", "play", "scrub", "turn", "speed", "summary"];
  const [board, viewer, playButton, slider, counter, speedMenu, summaryBox] = ids.map((id) => document.getElementById(id));
  const showPosition = viewer ? connectViewer(viewer) : setUpBoard(board, game);
  const durations = viewer ? JSON.parse(viewer.dataset.durations) : [];
  const lastTurn = frames.length - 1;
  let turn = 0;
  let timer = null;

  /**
   * @param {number} targetTurn
   * @param {number} ms How long the turn's animation takes, if it has one.
   * @param {number} speed
   */
  function show(targetTurn, ms = 0, speed = 0) {
    turn = Math.max(0, Math.min(lastTurn, targetTurn));
    // A viewer has no frame for a turn that the referee did not finish.
    showPosition(viewer ? Math.min(turn, durations.length - 1) : turn, ms, speed);
    if (game.output) showStderr(game.output.turns, turn);
    const { scores, actions, captions, summary } = frames[turn];
    for (const [column, texts] of [["score", turn === lastTurn ? scores : []], ["action", actions], ["caption", captions]]) {
      root.querySelectorAll(`td.${column}`).forEach((cell, seat) => (cell.textContent = texts[seat] ?? ""));
    }
    summaryBox.textContent = summary;
    slider.value = turn;
    counter.textContent = `${turn} / ${lastTurn}`;
    if (turn === lastTurn) pause();
  }

  function playNextTurn() {
    const speed = Number(speedMenu?.value ?? 1);
    const duration = durations[turn + 1] ?? Math.min(MAX_TURN_MS, PLAY_MS / frames.length);
    const ms = Math.max(MIN_TURN_MS, duration / speed);
    timer = setTimeout(playNextTurn, ms);
    show(turn + 1, ms, speed);
  }

  function pause() {
    clearTimeout(timer);
    timer = null;
    playButton.textContent = "Play";
  }

  function togglePlay() {
    if (timer !== null) return jump(turn);
    if (turn === lastTurn) show(0);
    playButton.textContent = "Pause";
    playNextTurn();
  }

  /** @param {number} targetTurn */
  function jump(targetTurn) {
    pause();
    show(targetTurn);
  }

  playButton.onclick = togglePlay;
  document.getElementById("back").onclick = () => jump(turn - 1);
  document.getElementById("forward").onclick = () => jump(turn + 1);
  slider.oninput = () => jump(slider.valueAsNumber);
  document.addEventListener("keydown", (event) => {
    const stride = event.shiftKey ? 10 : 1;
    const targetTurn = { ArrowLeft: turn - stride, ArrowRight: turn + stride, Home: 0, End: lastTurn }[event.key];
    const isToggle = event.key === " " && !event.target.closest("summary");
    if (event.altKey || event.ctrlKey || event.metaKey || (targetTurn === undefined && !isToggle)) return;
    event.preventDefault();
    if (isToggle) togglePlay();
    else jump(targetTurn);
  });

  // The browser's Back button may bring back the controls without the position.
  addEventListener("pageshow", () => show(turn));
  show(0);
}

document.querySelectorAll("#replay").forEach(setUpReplay);
