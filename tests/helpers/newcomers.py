"""Ten bots in the styles that people write first, with no thought for the compiler."""

import math
from collections import namedtuple

import numpy as np

import harness
from harness import CALZA, DUDO, FullView, NarrowView, Param, bid, bot

FACES = [2, 3, 4, 5, 6]
WEIGHTS = [[0.5, 1], [1, 2.0]]
Option = namedtuple("Option", "score quantity face")


def cheapest(view):
    options = view.raises()
    if not options:
        return DUDO
    return bid(*options[0])


@bot(doubt=Param(0.3))
def textbook(view: NarrowView, doubt: float) -> int:
    if view.can_dudo:
        p, n = 1 / 3 if view.is_wild(view.face) else 1 / 6, view.unseen
        need = max(0, view.quantity - view.matches(view.face))
        if sum([math.comb(n, k) * p**k * (1 - p) ** (n - k) for k in range(need, n + 1)]) < doubt:
            return DUDO
    return cheapest(view)


def at_least(need, dice, p=1 / 3):
    if need <= 0:
        return 1
    if dice == 0:
        return 0
    return p * at_least(need - 1, dice - 1, p) + (1 - p) * at_least(need, dice - 1, p)


@bot
def recursive(view: NarrowView) -> int:
    if view.quantity and at_least(view.quantity - view.matches(view.face), min(view.unseen, 10)) < 0.21:
        return DUDO
    return cheapest(view)


@bot
def tabled(view: NarrowView) -> int:
    nerve = {1: 0.45, 2: 0.4, 3: 0.35, 4: 0.3, 5: 0.25}
    if view.can_dudo and view.p_true(view.quantity, view.face) < nerve[view.held] * WEIGHTS[1][0]:
        return DUDO
    counts = {face: view.matches(face) for face in FACES}
    for face in sorted(FACES, key=lambda face: -face):
        if counts[face] == max(counts.values()) and view.can_bid(view.lowest(face), face):
            return bid(view.lowest(face), face)
    return cheapest(view)


@bot(nerve=Param(0.5))
def vectorised(view: FullView, nerve: float) -> int:
    votes = np.zeros(7, dtype=int)
    for each in view.bids:
        votes[each.face] += 1
    expected = view.cup.astype(float) + view.unseen / 3 + np.clip(nerve - 0.2, 0, 1) * votes
    if view.bids and view.quantity > expected[view.face]:
        return DUDO
    face = np.argmax(expected[2:]) + 2
    quantity = max(view.lowest(face), round(expected[face] / 2))
    return bid(quantity, face) if view.can_bid(quantity, face) else cheapest(view)


@bot
def accuser(view: FullView) -> int:
    if not view.bids or not view.history:
        return DUDO if view.quantity > view.total // 2 else cheapest(view)
    suspect = view.bids[-1].seat
    theirs = [past for past in view.history if past.bids[-1].seat == suspect]
    lies = [past.count < past.bids[-1].quantity for past in theirs[-3:]]
    limit = 0.5 if lies and all(lies) else 0.35 if any(lies) else 0.2
    return DUDO if view.p_true(view.quantity, view.face) < limit else cheapest(view)


@bot
def loyal(view: FullView) -> int:
    if view.can_dudo and view.p_true(view.quantity, view.face) < 0.3:
        return DUDO
    mine = None
    for each in reversed(view.bids):
        if each.seat == view.seat:
            mine = each.face
            break
    if mine is not None and view.can_bid(view.lowest(mine), mine):
        return bid(view.lowest(mine), mine)
    return cheapest(view)


@bot(heat=Param(0.1, low=0.01))
def softmax(view: FullView, heat: float) -> int:
    options = view.raises()[:8]
    if len(options) == 0 or (view.can_dudo and view.p_true(view.quantity, view.face) < 0.25):
        return DUDO
    weights = np.exp(np.array([view.p_true(quantity, face) for quantity, face in options]) / heat)
    pick = np.searchsorted(np.cumsum(weights / weights.sum()), view.random())
    quantity, face = options[min(pick, len(options) - 1)]
    return bid(quantity=quantity, face=face)


@bot(rollouts=Param(20, 1, 200))
def sampler(view: FullView, rollouts: int) -> int:
    def roll():
        return 1 + int(view.random() * 6)

    if view.can_dudo:
        totals = []
        for _ in range(rollouts):
            dice = [roll() for _ in range(view.unseen)]
            wild = dice.count(1) if view.is_wild(view.face) else 0
            totals.append(view.matches(view.face) + dice.count(view.face) + wild)
        if view.can_calza and totals.count(view.quantity) > 0.4 * rollouts:
            return CALZA
        if np.mean(totals) < view.quantity - 0.5:
            return DUDO
    return cheapest(view)


@bot
def ranker(view: NarrowView) -> int:
    hand = [face for face, count in enumerate(view.cup.tolist()) for _ in range(count)]
    options = [Option(view.p_true(q, f) + 0.01 * (f in hand), q, f) for q, f in view.raises()]
    if not options or (view.can_dudo and 1 - view.p_true(view.quantity, view.face) > max(options).score):
        return DUDO
    options.sort(reverse=True)
    return bid(options[0].quantity, options[0].face)


@bot
def empath(view: FullView) -> int:
    rules, memory = view.rules, view.memory
    for past in view.history[int(memory[0]) :]:
        for each in past.bids:
            own = harness.count_matches(rules, past.cups[each.seat], each.face, past.palifico)
            memory[1 + each.seat] += 1 if own else -1
    memory[0] = len(view.history)
    limit = 0.25 + (0.1 if view.bids and memory[1 + view.bids[-1].seat] < 0 else 0)
    if view.can_dudo and view.p_true(view.quantity, view.face) < limit:
        return DUDO
    held = view.dice[harness.next_player(view.dice, view.seat)]
    for quantity, face in view.raises()[:6]:
        reply = harness.lowest_raise(rules, quantity, face, face, view.palifico, held)
        outside = harness.p_true(rules, [0] * 7, view.total, reply, face, view.palifico)
        if outside < 1 / harness.players_left(view.dice) < view.p_true(quantity, face):
            return bid(quantity, face)
    return cheapest(view)
