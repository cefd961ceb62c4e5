// Two clients with default options (long polling, then an upgrade) queue up and pass every turn.
import { io } from "socket.io-client";

function pass(name) {
  return new Promise((resolve, reject) => {
    const socket = io(process.argv[2], { auth: { guest: name }, forceNew: true });
    const ask = async (event, data) => {
      const answer = await socket.emitWithAck(event, data);
      if (!answer.ok) reject(new Error(answer.error.message));
    };
    socket.on("connect_error", reject);
    socket.on("connect", () => ask("queue:join", {}));
    socket.on("match:update", ({ match, seq, view, legal, result }) => {
      if (result) resolve({ seq, turn: view.turn, result });
      else if (legal.length) ask("match:act", { match, seq, action: { type: "end_turn" } });
    });
  });
}

console.log(JSON.stringify(await Promise.all([pass("Ann"), pass("Боб")])));
process.exit(0);
