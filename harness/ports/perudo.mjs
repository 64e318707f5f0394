// Plays the portable levels of a perudo-harness export, under its rules. It has no dependencies.
//
//   const hard = level(JSON.parse(text), "Hard");
//   const move = hard.move({ cup: [1, 4, 4], palifico: false, seat: 0, dice: [3, 5], bids: [] });
//
// A move is "dudo", "calza" or { quantity, face }. docs/porting.md defines everything here.

const FACES = [1, 2, 3, 4, 5, 6];
const NEVER = 99;
const DEFAULT_RULES = {
  aces: "halved", raises: "quantity-first", palifico_face: "locked",
  calza_by: "mover", calza_reward: "regain", loss: "one",
};

const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const range = (from, to) => Array.from({ length: Math.max(to - from + 1, 0) }, (_, step) => from + step);
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

// The item with the greatest rank, which is a list compared from the left.
function best(items, rankOf) {
  const compare = (one, other) => one.map((value, place) => value - other[place]).find(Boolean) ?? 0;
  return items.reduce((leader, item) => (compare(rankOf(item), rankOf(leader)) > 0 ? item : leader));
}

// [wild][unseen] holds the chances of exactly, and of at least, each count. Counting the ways in whole
// numbers keeps equal chances equal.
const ODDS = [1n, 2n].map((hits) => {
  let ways = [1n];
  return range(0, 30).map((unseen) => {
    const chance = (count) => Number(count) / Number(6n ** BigInt(unseen));
    const atLeast = ways.map((_, count) => chance(ways.slice(count).reduce((all, more) => all + more)));
    const exactly = ways.map(chance);
    ways = [...ways, 0n].map((count, place) => count * (6n - hits) + (ways[place - 1] ?? 0n) * hits);
    return { exactly, atLeast };
  });
});

class View {
  constructor(rules, { cup, palifico, seat, dice, bids, ...given }) {
    Object.assign(this, { rules, cup, palifico, seat, dice, bids, held: cup.length });
    this.unseen = given.unseen ?? sum(dice) - this.held;
    this.total = this.held + this.unseen;
    this.standing = given.standing ?? bids?.at(-1) ?? null;
    this.players = dice?.filter(Boolean).length;
    this.calzaAllowed = given.calza_allowed ??
      (rules.calza && (rules.calza_in_palifico || !palifico) && (rules.calza_heads_up || this.players > 2));
    this.canCalza = Boolean(this.standing) && this.calzaAllowed;
    this.acesAreWild = !palifico && rules.aces !== "plain";
  }

  isWild(face) { return face !== 1 && this.acesAreWild; }
  matches(face) { return this.cup.filter((die) => die === face || (die === 1 && this.isWild(face))).length; }
  sixths(dice, face) { return dice * (1 + this.isWild(face)); }
  calzaPays(held) { return held < this.rules.dice || this.rules.calza_reward !== "regain"; }
  rank(face) { return face === 1 && this.rules.aces === "wild-high" ? 7 : face; }
  odds(face) { return ODDS[+this.isWild(face)][this.unseen]; }
  pTrue({ quantity, face }) { return this.odds(face).atLeast[Math.max(quantity - this.matches(face), 0)] ?? 0; }
  pExact({ quantity, face }) { return this.odds(face).exactly[quantity - this.matches(face)] ?? 0; }
  canBid({ quantity, face }) { return this.lowest(face) <= quantity && quantity <= this.total; }
  lowestRaises() { return FACES.map((face) => ({ quantity: this.lowest(face), face })).filter((bid) => this.canBid(bid)); }

  lowest(face) {
    const { rules, standing } = this;
    if (!standing) return face !== 1 || this.palifico || rules.open_on_aces ? 1 : NEVER;
    const { quantity } = standing;
    if (face === standing.face) return quantity + 1;
    if (this.palifico) {
      return rules.palifico_face === "one-die" && this.held === 1 ? quantity + (face < standing.face) : NEVER;
    }
    if (rules.aces === "halved" && standing.face === 1) return 2 * quantity + 1;
    if (rules.aces === "halved" && face === 1) return Math.ceil(quantity / 2);
    if (this.rank(face) > this.rank(standing.face)) return rules.raises === "face-first" ? 1 : quantity;
    return rules.raises === "quantity-first" ? quantity + 1 : NEVER;
  }
}

function likeliestRaise(view) {
  const raises = view.lowestRaises();
  return raises.length ? best(raises, (bid) => [view.pTrue(bid), -bid.quantity, bid.face]) : "dudo";
}

function threshold(view, { challenge = 0.25, confidence = 0.8, calza = 0.35 }) {
  if (view.canCalza && view.calzaPays(view.held) && view.pExact(view.standing) >= calza) return "calza";
  if (view.standing && view.pTrue(view.standing) < challenge) return "dudo";
  const confident = FACES
    .flatMap((face) => range(view.lowest(face), view.total).map((quantity) => ({ quantity, face })))
    .filter((bid) => view.pTrue(bid) >= confidence);
  return confident.length ? best(confident, (bid) => [bid.quantity, view.pTrue(bid), bid.face]) : likeliestRaise(view);
}

function minimal(view, { challenge = 0.25, belief = 0.5 }) {
  if (view.standing && view.pTrue(view.standing) < challenge) return "dudo";
  const lowness = ({ quantity, face }) => {
    if (view.rules.raises === "face-first") return [-view.rank(face), -quantity];
    return face === 1 && view.rules.aces === "halved" ? [-2 * quantity, -7] : [-quantity, -view.rank(face)];
  };
  const believed = view.lowestRaises().filter((bid) => view.pTrue(bid) >= belief);
  return believed.length ? best(believed, lowness) : likeliestRaise(view);
}

function firstJump(view, face) {
  const expected = view.matches(face) + Math.floor(view.sixths(view.unseen, face) / 6);
  return Math.max(view.lowest(face) + 1, expected - 3);
}

function facesInOrder(view) {
  const key = (face) => 64 * (face === view.standing?.face) + 8 * view.cup.filter((die) => die === face).length + face;
  return [1, ...FACES.slice(1).sort((one, other) => key(other) - key(one))];
}

function networkInputs(view) {
  const { rules, dice, bids, standing, players, held } = view;
  const odds = (chance) => Math.floor(128 * chance + 0.5);
  const clip = (value) => clamp(value, -128, 128);
  const boldness = ({ quantity, face }) => clip(6 * (6 * quantity - view.sixths(view.total, face)));
  const rivals = range(1, dice.length - 1).map((step) => (view.seat + step) % dice.length).filter((seat) => dice[seat]);
  const [next, previous] = [rivals[0], rivals.at(-1)];
  const flags = [
    players === 2, held === 1, dice[next] === 1, dice[previous] === 1, view.palifico, standing, view.canCalza,
    view.canCalza && view.calzaPays(held), view.calzaAllowed, view.calzaAllowed && view.calzaPays(dice[next]),
    standing && bids.at(-1).seat !== previous, rules.palifico, !rules.open_on_aces,
    rules.aces === "wild-low", rules.aces === "wild-high", rules.aces === "plain",
    rules.raises === "never-lower", rules.raises === "face-first",
    rules.palifico_face === "one-die", rules.calza_by === "anyone",
    rules.calza_reward === "bidder-pays", rules.calza_reward === "others-pay",
    rules.loss !== "one", rules.loss === "bluff",
  ];
  const ofStanding = !standing ? Array(8).fill(0) : [
    ...[-1, 0, 1].map((step) => odds(view.pTrue({ ...standing, quantity: standing.quantity + step }))),
    odds(view.pExact(standing)),
    clip(6 * (6 * (standing.quantity - view.matches(standing.face)) - view.sixths(view.unseen, standing.face))),
    clip(boldness(standing) - (bids.length > 1 ? boldness(bids.at(-2)) : 0)),
    boldness(standing),
    clip(16 * bids.length),
  ];
  const kindOf = ({ seat }) => [view.seat, previous, next, seat].indexOf(seat);
  const ofFace = (face) => {
    const [lowest, jump] = [{ quantity: view.lowest(face), face }, firstJump(view, face)];
    const ofRaises = !view.canBid(lowest) ? Array(7).fill(0) : [
      128, boldness(lowest), clip(16 * (jump - lowest.quantity - 1)), odds(view.pTrue(lowest)),
      ...range(jump, jump + 2).map((quantity) => odds(view.pTrue({ quantity, face }))),
    ];
    const ofBidders = range(0, 3).flatMap((kind) => {
      const own = bids.filter((bid) => bid.face === face && kindOf(bid) === kind);
      return [clip(sum(own.map(({ seat }) => (kind === 3 ? 12 * dice[seat] : 64)))), own.length && boldness(own.at(-1))];
    });
    const named = [-1, -2, -3, 0].map((place) => 128 * (bids.at(place)?.face === face));
    return [clip(32 * view.matches(face)), 32 * (face - 4), ...ofRaises, ...named, ...ofBidders];
  };
  return [
    24 * held, 5 * view.unseen, Math.floor(256 / view.total), 24 * dice[next], 24 * dice[previous],
    24 * (dice[rivals[1]] ?? 0), 32 * (players - 2), 32 * (rules.dice - held),
    ...flags.map((flag) => (flag ? 128 : 0)), ...ofStanding, ...facesInOrder(view).flatMap(ofFace),
  ];
}

// A move for each output, or a false value where none is offered.
function networkMoves(view, temperature) {
  const limit = 0.1 * (1 - 1 / temperature);
  const { standing } = view;
  const raises = view.lowestRaises();
  const mayDudo = standing && (1 - view.pTrue(standing) > limit || !raises.length);
  const mayCalza = view.canCalza && view.pExact(standing) > limit && (!limit || view.calzaPays(view.held));
  const leastOdds = mayDudo ? limit : Math.min(limit, Math.max(...raises.map((bid) => view.pTrue(bid))));
  const bids = facesInOrder(view).flatMap((face) => {
    const jump = firstJump(view, face);
    return [view.lowest(face), ...range(jump, jump + 5)].map((quantity) => ({ quantity, face }));
  });
  const offered = bids.map((bid) => bid.quantity <= view.total && view.pTrue(bid) >= leastOdds && bid);
  return [mayDudo && "dudo", mayCalza && "calza", ...offered];
}

function unpack(text, size, read) {
  const bytes = new DataView(Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0)).buffer);
  return Int32Array.from({ length: bytes.byteLength / size }, (_, index) => bytes[read](size * index, true));
}

function network(stored) {
  const layers = stored.layers.map(({ weights, biases }) => [unpack(weights, 2, "getInt16"), unpack(biases, 4, "getInt32")]);
  return (view, { temperature = 1 }) => {
    let [signal, sums] = [networkInputs(view), null];
    for (const [weights, biases] of layers) {
      sums = biases.slice();
      signal.forEach((level, row) => {
        for (let output = 0; level && output < sums.length; output++) sums[output] += level * weights[row * sums.length + output];
      });
      signal = sums.map((value) => clamp(value >> 10, 0, 2047));
    }
    const choices = networkMoves(view, temperature).flatMap((move, output) => (move ? [[move, sums[output]]] : []));
    const top = Math.max(...choices.map(([, score]) => score));
    const sharpness = stored.sharpness?.[view.dice.length > 2 ? 1 : 0] ?? 1;
    const appeals = choices.map(([, score]) => Math.exp((score - top) / (131072 * (temperature - 1 + 1 / sharpness))));
    return choices.map(([move], place) => ({ move, chance: appeals[place] / sum(appeals) }));
  };
}

// Each of these two gives the equally likely moves that a mistake could make of a move.
function bluffs(view, move) {
  const faces = view.lowestRaises().map(({ face }) => face).filter((face) => face !== 1 || !view.acesAreWild);
  if (!move.face || !faces.length) return [move];
  const size = move.quantity * (move.face === 1 && view.acesAreWild ? 2 : 1);
  const fewest = Math.min(...faces.map((face) => view.matches(face)));
  return faces
    .filter((face) => view.matches(face) === fewest)
    .map((face) => ({ quantity: clamp(size, view.lowest(face), view.total), face }));
}

function blunders(view, move) {
  const { quantity, face } = move.face ? move : view.standing;
  const oneMore = { quantity: quantity + 1, face };
  const slip = view.canBid(oneMore) ? oneMore : move;
  const mayDudo = move.face && view.standing && view.matches(view.standing.face) < view.standing.quantity;
  return mayDudo ? ["dudo", slip] : [slip];
}

function withMistakes(view, choices, { bluff = 0, blunder = 0 }) {
  const merged = new Map();
  const add = (moves, chance) => moves.forEach((move) => {
    const key = JSON.stringify(move);
    if (chance) merged.set(key, { move, chance: (merged.get(key)?.chance ?? 0) + chance / moves.length });
  });
  for (const { move, chance } of choices) {
    add([move], chance * (1 - blunder) * (1 - bluff));
    if (bluff) add(bluffs(view, move), chance * (1 - blunder) * bluff);
    if (blunder) add(blunders(view, move), chance * blunder);
  }
  return [...merged.values()];
}

// A level of a parsed export. `rules` replaces the export's, and has the same keys.
export function level(exported, name, rules = exported.rules) {
  const found = exported.levels[name];
  if (!found) throw new Error(`No level is called ${name}. Choose from: ${Object.keys(exported.levels).join(", ")}.`);
  const { bot, params } = found;
  const decide = new Map(Object.entries({ threshold, minimal })).get(bot);
  if (!decide && !found.network) throw new Error(`${name} is the bot ${bot}, which is not portable.`);
  const choices = decide ? (view) => [{ move: decide(view, params), chance: 1 }] : network(exported.networks[found.network]);

  // Each move that the level might make, as { move, chance }.
  function chances(situation) {
    const view = new View({ ...DEFAULT_RULES, ...rules }, situation);
    // Out of turn, a player makes no mistakes.
    const seatsOn = view.bids?.length ? range(1, view.dice.length).map((step) => (view.bids.at(-1).seat + step) % view.dice.length) : [];
    const isOnTurn = !seatsOn.length || seatsOn.find((seat) => view.dice[seat]) === view.seat;
    return withMistakes(view, choices(view, params), isOnTurn ? params : {});
  }

  // `luck` is a random number from 0 up to 1.
  function move(situation, luck = Math.random()) {
    const all = chances(situation);
    let passed = 0;
    return (all.find(({ chance }) => (passed += chance) > luck) ?? all.at(-1)).move;
  }

  return { chances, move };
}
