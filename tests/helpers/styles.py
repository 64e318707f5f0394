"""Two ways of playing that were written after the reader, and that it was never fitted to."""

from harness import CALZA, DUDO, FullView, NarrowView, bid, bot


def expected(view, face):
    return view.matches(face) + view.unseen / (6 if face == 1 or view.palifico else 3)


@bot
def follower(view: NarrowView) -> int:
    """Counts on a third of the dice. It keeps to the face in play while it can, and so shows little."""
    if not view.can_dudo:
        face = 2 + view.total % 5
        return bid(max(int(expected(view, face)) - 1, 1), face)
    spare = expected(view, view.face) - view.quantity
    if spare < -0.7:
        return DUDO
    if spare >= 0.5 and view.quantity < view.total:
        return bid(view.quantity + 1, view.face)
    move, most = DUDO, -1.0
    for face in range(1, 7):
        if view.lowest(face) <= view.total and expected(view, face) - view.lowest(face) > most:
            move, most = bid(view.lowest(face), face), expected(view, face) - view.lowest(face)
    return move


def trusted(view, face):
    count = expected(view, face)
    for each in view.bids:
        if each.seat != view.seat and each.face == face:
            count += 0.15 * view.dice[each.seat]
    return count


@bot
def truster(view: FullView) -> int:
    """Credits bidders with the faces that they name, judges by a noisy count, and jumps to just below it."""
    if view.can_dudo:
        spare = trusted(view, view.face) - view.quantity + view.random() - 0.5
        if view.can_calza and view.held < 3 and view.total < 8 and abs(spare) < 0.2:
            return CALZA
        if spare < -0.5:
            return DUDO
    move, most = DUDO, -9.0
    for face in range(1, 7):
        count = trusted(view, face) + view.random() - 0.5
        if view.lowest(face) <= view.total and count - view.lowest(face) > most:
            move = bid(min(max(view.lowest(face), int(count - 1)), view.total), face)
            most = count - view.lowest(face)
    return move
