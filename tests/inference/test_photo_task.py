from threading import Event, Thread

from partcount_d2.inference.photo_task import _PixelBudget


def test_small_photos_share_the_budget_and_a_large_one_waits_for_all_of_it():
    budget, entered = _PixelBudget(100), Event()

    def large():
        with budget.holding(500):
            entered.set()

    thread = Thread(target=large)
    with budget.holding(40), budget.holding(40):
        thread.start()
        assert not entered.wait(0.05)
    thread.join()
    assert entered.is_set()
