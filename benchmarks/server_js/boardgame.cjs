// node boardgame.cjs STATE PORT: boardgame.io at its cheapest. In memory, no undo, no rules, nothing hidden.
process.env.NODE_ENV = "production";
const http = require("node:http");
const { Server } = require("boardgame.io/server");

// Its `run` takes a port but no address, and a benchmark should not listen beyond loopback.
const listen = http.Server.prototype.listen;
http.Server.prototype.listen = function (port, ready) {
  return listen.call(this, port, "127.0.0.1", ready);
};

const game = {
  name: "mock",
  setup: () => JSON.parse(process.argv[2]),
  moves: {
    step({ G }) {
      G.units[0].energy += 1;
    },
  },
  disableUndo: true,
};
Server({ games: [game], origins: [] }).run(Number(process.argv[3]));
