"""Bots as a user would write them."""

from harness import DUDO, FullView, NarrowView, Param, bid, bot


def best_face_raise(view: NarrowView, doubt: float) -> int:
    if view.can_dudo and view.p_true(view.quantity, view.face) < doubt:
        return DUDO
    move, best = DUDO, -1.0
    for face in range(1, 7):
        quantity = max(view.lowest(face), view.total // 4)
        if quantity <= view.total and view.p_true(quantity, face) > best:
            move, best = bid(quantity, face), view.p_true(quantity, face)
    return move


@bot(doubt=Param(0.3))
def narrow(view: NarrowView, doubt: float) -> int:
    return best_face_raise(view, doubt)


@bot(doubt=Param(0.3))
def full(view: FullView, doubt: float) -> int:
    """Doubts sooner the longer the bidding has run, and a little at random."""
    return best_face_raise(view, doubt + 0.01 * len(view.bids) + 0.05 * view.random())
