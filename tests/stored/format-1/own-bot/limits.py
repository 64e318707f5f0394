def is_doubtful(view, doubt):
    return view.p_true(view.quantity, view.face) < doubt or view.quantity == view.total
