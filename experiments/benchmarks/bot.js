#!/usr/bin/env node
// A simple program, as a user would write it.
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { cup, unseen, standing, lowest } = JSON.parse(line);
  const spare = (quantity, face) => cup.filter((die) => die === face || die === 1).length + unseen / 3 - quantity;
  const faces = [2, 3, 4, 5, 6].filter((face) => lowest[face] <= cup.length + unseen);
  const face = faces.sort((a, b) => spare(lowest[b], b) - spare(lowest[a], a))[0];
  const doubts = standing && spare(standing.quantity, standing.face) < -0.5;
  console.log(JSON.stringify(doubts || !face ? "dudo" : { quantity: lowest[face], face }));
});
