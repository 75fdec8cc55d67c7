// Runs the strategy on a thread of its own. A write leaves only when the event loop turns, so on
// the main thread a slow move would hold back the answers before it.

import { writeSync } from "node:fs";
import { parentPort } from "node:worker_threads";
import { inspect } from "node:util";
import type { Answer, Turn } from "./protocol";
import { choose } from "./strategy";

const main = parentPort!;
const send = (answer: Answer) => main.postMessage(answer);

main.on("message", (turns: Turn[]) => {
  for (const turn of turns) {
    try {
      send({ turnId: turn.id, move: choose(turn) });
    } catch (error) {
      // A worker's console is buffered, and might not be written before the bot is ended.
      writeSync(2, `${inspect(error)}\n`);
      send({ turnId: turn.id, error: String(error).slice(0, 1000) || "error" });
      main.close();
      return;
    }
  }
});
main.postMessage("ready");
