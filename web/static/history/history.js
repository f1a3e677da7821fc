// Past games, with export and import.

import { ApiError, onState, request } from "../shared/api.js";
import { plural } from "../shared/controls.js";
import { $, attempt } from "../shared/dom.js";
import { listGames } from "./games.js";

const IMPORT_MS = 3600000; // years of games, on a Pi

const load = attempt(() =>
  new URLSearchParams(location.search).has("voided")
    ? listGames($("games"), { voided: true }, "No game has been voided.")
    : listGames($("games"), {}, "No games yet. Every game you start is kept here."),
);

function outcomeWords({ imported, already_here: known, copies, voided, pictures, frames_left_out: leftOut }) {
  const differing =
    copies &&
    `${copies} differed from the game here, and ${copies > 1 ? "are marked as copies" : "is marked as a copy"}`;
  const spared = leftOut && `there was no room for the reports of its oldest ${plural(leftOut, "end")}`;
  const parts = [
    `Imported ${plural(imported, "game")}${pictures ? ` and ${plural(pictures, "picture")}` : ""}`,
    voided && `${plural(voided, "voided game")} went under Voided games`,
    known && `${known} already here`,
    differing,
    spared,
  ];
  return `${parts.filter(Boolean).join("; ")}.`;
}

async function importFile(file) {
  $("import").disabled = true;
  $("progress").removeAttribute("value");
  $("progress").hidden = false;
  $("outcome").textContent = "Importing…";
  try {
    $("outcome").textContent = outcomeWords(await request("POST", "/import", file, { timeoutMs: IMPORT_MS }));
  } catch (error) {
    if (!(error instanceof ApiError)) throw error;
    $("outcome").textContent = error.message;
  }
  $("import").disabled = false;
  $("progress").hidden = true;
  await load();
}

$("import").onclick = () => $("file").click();
$("file").onchange = ({ target }) => {
  const [file] = target.files;
  target.value = "";
  if (file) importFile(file);
};
let listed;
onState(({ game, video, import: importing }) => {
  if (importing) $("progress").value = importing.percent;
  const news = JSON.stringify([game?.id, game?.ends.length, video?.game]);
  if (listed && listed !== news) load();
  listed = news;
});
addEventListener("pageshow", load); // also on coming back from a game that was changed
